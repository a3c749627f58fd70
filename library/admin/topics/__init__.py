"""Pages for topics and vocabularies."""
