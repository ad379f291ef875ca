"""Choosing from unlabelled text the records that are most worth labelling."""
