"""What differs between languages. A new language is one module and one line in `ANALYSERS`."""

from classifier.languages.base import Analyser
from classifier.languages.codes import language_code
from classifier.languages.detection import contradicts, detect_language
from classifier.languages.references import unescaped
from classifier.languages.registry import ANALYSERS, analyser_for
from classifier.languages.spelling import fold, normal_form, plain_form, split_accents
from classifier.languages.vietnamese_fonts import from_legacy_fonts

__all__ = [
    "ANALYSERS",
    "Analyser",
    "analyser_for",
    "contradicts",
    "detect_language",
    "fold",
    "from_legacy_fonts",
    "language_code",
    "normal_form",
    "plain_form",
    "split_accents",
    "unescaped",
]
