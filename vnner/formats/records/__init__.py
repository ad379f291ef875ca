"""Handles the formats whose records have named fields: JSON, and tables of texts."""
