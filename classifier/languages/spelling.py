"""Comparing words whose language is not known, such as topics' names, by the rules of analysis and search."""

import re
import unicodedata

from classifier.languages.registry import ANALYSERS, analyser_for

_ACCENTS = re.compile("(?<=[^\u0400-\u04ff])[\u0300-\u036f]+")  # the Cyrillic й is a letter of its own
# Unicode does not split these into a letter and an accent. Stored MinHash keys fold only the first three.
_TURKISH_AND_VIETNAMESE, _OTHERS = str.maketrans("ıđð", "idd"), str.maketrans("øłħς", "olhσ")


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
    return unicodedata.normalize("NFC", _ACCENTS.sub("", split_accents(word))).translate(_OTHERS)


def plain_form(name: str) -> str:
    """Any text in small letters and without accents: BAŞLIK and Başlık both give baslik."""
    return fold(unicodedata.normalize("NFKC", name).casefold())


def split_accents(text: str) -> str:
    """Small letters as plain ones, each followed by its accents."""
    return unicodedata.normalize("NFD", text).translate(_TURKISH_AND_VIETNAMESE)
