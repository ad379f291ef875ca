"""Phrases and patterns that users list in a table: reading them, and finding them in text."""
