"""What the forms of a keyword have in common, as far as can be told without a dictionary."""

import re

from classifier.languages import analyser_for

_WORD_BREAKS = re.compile(r"[\s\-‐‑–]+")
_IRREGULAR = {
    **{"children": "child", "women": "woman", "men": "man", "mice": "mouse", "feet": "foot", "teeth": "tooth"},
    **{"criteria": "criterion", "phenomena": "phenomenon", "matrices": "matrix", "indices": "index"},
    **{"vertices": "vertex", "analyses": "analysis", "hypotheses": "hypothesis", "theses": "thesis"},
    **{"crises": "crisis", "viruses": "virus", "buses": "bus", "gases": "gas", "caches": "cache", "movies": "movie"},
    **{word: word for word in ("news", "series", "species", "aids", "bias", "lens", "diabetes")},
}
_PLURALS = [
    (re.compile(r"(?<=..)ies$"), "y"),
    (re.compile(r"(?:(?<=ss)|(?<=[cs]h)|(?<=x))es$"), ""),
    (re.compile(r"(?<=..[^sui])(?<!ic)s$"), ""),
]


def plain_wording(keyword: str, language: str) -> str:
    """In lower case and one spelling, with a space for each hyphen."""
    return _WORD_BREAKS.sub(" ", analyser_for(language).normalise(keyword)).strip()


def key_of(keyword: str, language: str) -> str:
    """English loses only its plural, since a stemmer would take organ and organisation for one word."""
    words = plain_wording(keyword, language).split()
    if language == "en":
        return " ".join(map(singular, words))
    return " ".join(words if language == "tr" else analyser_for(language).stems(words))


def singular(word: str) -> str:
    if word in _IRREGULAR or not word.endswith("s"):
        return _IRREGULAR.get(word, word)
    return next((ending.sub(new, word) for ending, new in _PLURALS if ending.search(word)), word)
