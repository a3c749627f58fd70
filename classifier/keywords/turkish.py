"""Turkish dictionary forms, from zeyrek (a port of Zemberek)."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from classifier.keywords.morphology import readings_of

CONTENT_CLASSES = {"Noun", "Adj"}
GRAMMAR_CLASSES = {"Pron", "Postp", "Det", "Conj", "Num", "Ques"}
# "My", "your", "I am": rare in a library's prose, so a reading that needs one is usually an accident.
PERSONAL_SUFFIXES = {"P1sg", "P2sg", "P1pl", "P2pl", "A1sg", "A2sg", "A1pl", "A2pl"}
# These make words of their own, which zeyrek's dictionary leaves out: oyun-cu, başkan-lık, uygula-ma.
WORD_MAKING_SUFFIXES = {"Agt", "Ness", "With", "Without", "Inf2", "Inf3"}
AUXILIARY_VERBS = {"olmak", "etmek", "yapmak", "almak", "vermek", "gelmek", "bulunmak"}
# Case endings that a stray space has parted from their name, and titles.
_STOP_WORDS = """
nın nin nun nün ın in un ün nda nde ndan nden dan den tan ten ta te ye yı yi yu nı ni na daki deki taki teki
ndaki ndeki dr doç prof yrd vb vs ilk aynı
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# The Turkish rule lowers the I of Intel as it does that of Irak. A foreign name shows by its other letters.
_FOREIGN_I = re.compile("^ı(?=[^aığş]*$|.*[eo])")


class Lemma(NamedTuple):
    root: str  # oyuncularından -> oyun
    text: str  # -> oyuncu
    head: str  # its form at the end of a compound: (tiyatro) oyuncusundan -> oyuncusu
    is_content: bool  # a noun, a name or an adjective


@lru_cache(maxsize=300_000)
def lemma_of(word: str) -> Lemma:
    """The likeliest reading of a normalised word. One that zeyrek does not know is taken for a name."""
    return lemma_from(word, ranked_readings(word))


def ranked_readings(word: str) -> list[Any]:
    """The likeliest first."""
    return sorted(readings_of(word), key=_unlikeliness)


def lemma_from(word: str, readings: list[Any]) -> Lemma:
    if not readings:
        name = _FOREIGN_I.sub("i", word)
        return Lemma(name, name, name, True)
    best = readings[0]
    # A compound such as zeytinyağı is found through a made-up root, which points to the real entry.
    entry = getattr(best.dict_item, "reference_item", best.dict_item)
    root = entry.lemma if entry.primary_pos.value == "Verb" else entry.root
    root = _FOREIGN_I.sub("i", root) if _is_name(entry) else root
    derived = None if root in AUXILIARY_VERBS else _derived_word(best)
    if best.morphemes[-1][0].id_ == "Dat" and any(_derived_word(other) == word for other in readings):
        derived = word  # ödeme is "payment" far more often than "to the oedema"
    is_content = derived is not None or entry.primary_pos.value in CONTENT_CLASSES
    return Lemma(root, derived or root, _head(best) or derived or root, is_content)


@lru_cache(maxsize=100_000)
def is_misread_name(word: str) -> bool:
    """Whether lower case hides a name: Bursa is a city, but bursa is "to the grant"."""
    misread = lemma_of(word).root != _FOREIGN_I.sub("i", word)
    return misread and any(_is_name(reading.dict_item) and reading.stem == word for reading in readings_of(word))


def _is_name(entry: Any) -> bool:
    return entry.secondary_pos.value in ("Prop", "Abbrv")


def _unlikeliness(reading: Any) -> tuple[Any, ...]:
    """A sort key for a word's readings, which zeyrek does not rank. The last two items only break ties."""
    entry = reading.dict_item
    suffixes = [morpheme.id_ for morpheme, _ in reading.morphemes]
    return (
        not PERSONAL_SUFFIXES.isdisjoint(suffixes),
        _is_name(entry),
        len(reading.group_boundaries),
        entry.lemma.endswith("î"),  # merkezi is more often "its centre" than merkezî, "central"
        -len(reading.stem),
        entry.primary_pos.value not in GRAMMAR_CLASSES,
        entry.primary_pos.value not in CONTENT_CLASSES,
        "P3sg" not in suffixes,
        entry.id_,
        suffixes,
    )


def _derived_word(reading: Any) -> str | None:
    """The word up to its last derivation, if each one makes a word that a dictionary would list."""
    written, word = "", None
    for morpheme, surface in reading.morphemes:
        written += surface
        if morpheme.derivational and surface:
            if morpheme.id_ not in WORD_MAKING_SUFFIXES:
                return None
            word = written
    return word[:-1] + "k" if word and word.endswith("ğ") else word


def _head(reading: Any) -> str | None:
    """The word up to its third-person possessive, which is what makes a Turkish compound."""
    written = ""
    for morpheme, surface in reading.morphemes:
        written += surface
        if morpheme.id_ in ("P3sg", "P3pl"):
            return written
    return None
