"""Vocabularies of topics: SKOS in and out, and Annif's lists in."""

from library.formats.vocabularies.concept import MAPPINGS, NOTES, Concept, Problem, Vocabulary
from library.formats.vocabularies.registry import WRITERS, format_of, read_vocabulary

__all__ = ["MAPPINGS", "NOTES", "WRITERS", "Concept", "Problem", "Vocabulary", "format_of", "read_vocabulary"]
