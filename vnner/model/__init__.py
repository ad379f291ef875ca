"""What a model is: its architecture, features, vocabulary, tags and folder on disk."""
