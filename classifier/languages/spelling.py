"""Comparing words whose language is not known, such as topics' names, by the rules of analysis and search."""

import re
import unicodedata

from classifier.languages.registry import ANALYSERS, analyser_for

_ACCENTS = re.compile("(?<=[^\u0400-\u04ff])[\u0300-\u036f]+")  # the Cyrillic й is a letter of its own
_STROKED = str.maketrans("ıđðøłħς", "iddolhσ")


def normal_form(name: str) -> str:
    """One spelling for all the ways of typing a name: Văn hoá and VĂN HÓA, or Hikâye and hikaye.

    Accents that tell words apart stay: `ma` and `má` are two.
    """
    name = analyser_for("").normalise(name).casefold()
    if not name.isascii():
        for code in ANALYSERS:
            name = analyser_for(code).respell_in_any_language(name)
    return " ".join(name.split())


def fold(word: str) -> str:
    """A normalised word without its accents."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word))).translate(_STROKED)
