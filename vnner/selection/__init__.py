"""Chooses what a person should look at next: records to label, and labels that may be wrong."""

from vnner.selection.choice import choose

__all__ = ["choose"]
