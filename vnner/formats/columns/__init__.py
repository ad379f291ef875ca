"""Handles CoNLL columns: a token on each line, and a blank line after each sentence."""
