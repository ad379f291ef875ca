"""Training a model. This is the only package that imports torch."""
