"""Labelling with a model in the loop: the project on disk, and the learner behind the page."""
