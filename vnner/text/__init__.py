"""Units with offsets, sentence ends, normal forms and span alignment."""
