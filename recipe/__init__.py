"""The recipes of the bundled weights: `base` in its own folder, and `general` here."""
