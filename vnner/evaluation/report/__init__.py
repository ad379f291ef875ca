"""Writes the error analysis as one self-contained HTML page. Start with `page`."""
