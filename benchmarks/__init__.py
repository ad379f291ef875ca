"""Accuracy and speed, measured from a data folder. docs/benchmarks.md has the results."""
