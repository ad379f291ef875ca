"""A run of `predict` as shards that can be tagged in any order, anywhere."""
