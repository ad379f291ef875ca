"""Trains the bundled model: a transformer teacher, its pseudo-labels, and then the student."""
