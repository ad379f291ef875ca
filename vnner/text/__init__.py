"""Processes text: its units, sentences, normal forms, spans and tag schemes."""
