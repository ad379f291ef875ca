"""Tagging with a trained model, without torch."""

from vnner.tagging.loading import load
from vnner.tagging.tagger import Tagger

__all__ = ["Tagger", "load"]
