"""A document's keywords: its most central words, and the phrases that they make."""

from classifier.keywords.phrases import Keyword, find_keywords

__all__ = ["Keyword", "find_keywords"]
