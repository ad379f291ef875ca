"""Tables: CSV, TSV, Excel sheets and Parquet, as `predict`, `mask` and `--rules` all read them."""
