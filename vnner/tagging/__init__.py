"""Tagging with a trained model, without torch."""

from vnner.tagging.tagger import Tagger, load

__all__ = ["Tagger", "load"]
