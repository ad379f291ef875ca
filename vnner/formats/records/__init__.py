"""Formats whose records have named fields: the kinds of JSON, and tables of texts."""
