"""Builds the pretrained network `base`. `make base` runs the steps in order."""
