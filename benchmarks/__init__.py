"""Measures accuracy and speed on a data folder. docs/benchmarks.md has the results."""
