"""Finds what a user should know about annotated data before training on it."""
