"""Schemes, their trees of topics, and vocabularies."""
