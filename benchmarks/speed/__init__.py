"""vnner and its peers side by side, on text that none of them has seen. Run on a quiet machine."""
