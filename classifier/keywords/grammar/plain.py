"""A language whose grammar is not known: any word may be a noun."""

import re
from functools import lru_cache

from classifier.keywords.grammar.parts import BREAK, NOUN, Part, Trait, part
from classifier.keywords.keys import key_of
from classifier.keywords.words import may_be_keyword
from classifier.languages import analyser_for

_MARKS = re.compile(r"[.,;:!?()\[\]{}<>\"“”«»…|/•–—。，、]|\n\s*\n")
# With no list of stop words, shortness is the best sign of one.
_SHORT = 3


def parts_of(text: str, language: str) -> list[Part]:
    words = analyser_for(language).words
    return [_part(token, language) for clause in _MARKS.split(text) for token in (*words(clause), ".")]


@lru_cache(maxsize=100_000)
def _part(token: str, language: str) -> Part:
    if not may_be_keyword(token, language):
        return BREAK
    is_short = len(token) <= _SHORT and token < "\u0590"  # later scripts write fewer letters a word
    return part(key_of(token, language), token, Trait.LEADS | Trait.VAGUE if is_short else NOUN)
