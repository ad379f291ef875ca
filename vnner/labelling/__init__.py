"""Supports labelling with a model in the loop: the project on disk, and the active learner."""
