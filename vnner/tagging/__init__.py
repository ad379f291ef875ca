"""Tagging with trained models and rules, without torch.

`network.Network` runs one model. `tagger.BaseTagger` combines models and rules, and turns their
spans into entities.
"""
