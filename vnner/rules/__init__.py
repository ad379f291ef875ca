"""Reads the phrases and patterns that users list, and finds them in text."""
