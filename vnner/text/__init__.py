"""Text processing: units, sentences, normalisation, spans and tag schemes."""
