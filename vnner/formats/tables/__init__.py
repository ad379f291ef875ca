"""Reads tables for `predict`, `mask` and `--rules`: CSV, TSV, Excel sheets and Parquet."""
