"""Builds the bundled weights: the pretrained `base`, and the tagger `general`."""
