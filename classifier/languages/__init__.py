"""What differs between languages. A new language is one module and one line in `ANALYSERS`."""

from classifier.languages.base import Analyser
from classifier.languages.codes import language_code
from classifier.languages.detection import contradicts, detect_language
from classifier.languages.registry import ANALYSERS, analyser_for
from classifier.languages.spelling import fold, normal_form, plain_form, split_accents

__all__ = [
    "ANALYSERS",
    "Analyser",
    "analyser_for",
    "contradicts",
    "detect_language",
    "fold",
    "language_code",
    "normal_form",
    "plain_form",
    "split_accents",
]
