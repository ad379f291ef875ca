"""Holds a model as data: its settings, vocabulary and folder. `training.network` is the network."""
