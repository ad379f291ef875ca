"""A model as data: its settings, vocabulary and folder. The network is `training.network`."""
