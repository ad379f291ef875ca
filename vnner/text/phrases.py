from vnner.text.normal import Phrase, Speller

__all__ = ["Phrase", "Speller"]
