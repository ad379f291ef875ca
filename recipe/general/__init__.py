"""The recipe of the bundled model: a teacher, the text that it labels, and its student."""
