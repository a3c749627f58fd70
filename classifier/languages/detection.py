"""Which language a text is in."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from classifier.languages.registry import ANALYSERS, analyser_for

_SAMPLE = 1000  # characters
_WORD = re.compile(r"[^\W\d_]{2,}")
# To name a language that nobody expected takes this many letters, and this lead in log-likelihood a letter.
_ENOUGH_LETTERS = 120
_CLEAR_LEAD = 0.25
# Within this log-likelihood of the best, the library's commoner language is the better guess.
_TIE = 3.0


def detect_language(text: str, known: Iterable[str] = ()) -> str:
    """The language of a text. `known` holds the library's languages, the most common first.

    It is read only if the stop words do not settle the language, so it may be a costly generator.
    """
    sample = _sample(text)
    if plain := next((code for code in ANALYSERS if _is_plainly(sample, code)), None):
        return plain
    candidates = list(dict.fromkeys([*known, *ANALYSERS]))
    if not sample:
        return candidates[0]
    scores = dict(identifier().rank(sample))
    expected = [code for code in candidates if code in scores]
    best_expected = max(scores[code] for code in expected)
    if stranger := _clearly_better(sample, scores, best_expected):
        return stranger
    return next(code for code in expected if scores[code] >= best_expected - _TIE)


def contradicts(text: str, stated: str) -> bool:
    """Whether a text is clearly in another language than the stated one. A short text never is."""
    sample = _sample(text)
    if len(sample) < _ENOUGH_LETTERS or _is_plainly(sample, stated):
        return False
    if stated in ANALYSERS and any(_is_plainly(sample, code) for code in ANALYSERS):
        return True
    if _is_plainly(sample, stated, different=3, share=0.04):
        return False
    scores = dict(identifier().rank(sample))
    return stated in scores and bool(_clearly_better(sample, scores, scores[stated]))


def _sample(text: str) -> str:
    """Words from three places inside a long text, since a cover page or abstract may be in another language."""
    if len(text) > 2 * _SAMPLE:
        starts = (len(text) * quarter // 4 for quarter in (1, 2, 3))
        text = " ".join(text[start : start + _SAMPLE // 3] for start in starts)
    return " ".join(_WORD.findall(analyser_for("").normalise(text)))[:_SAMPLE]


def _is_plainly(sample: str, code: str, different: int = 5, share: float = 0.1) -> bool:
    """Many different stop words settle it, at a fraction of the statistical identifier's cost."""
    stop_words = analyser_for(code).stop_words
    words = sample.split()
    found = [word for word in words if word in stop_words]
    return len({word for word in found if len(word) > 2}) >= different and len(found) >= share * len(words)


def _clearly_better(sample: str, scores: dict[str, float], to_beat: float) -> str:
    best = max(scores, key=scores.__getitem__)
    # Another script needs no more than a few letters to show.
    other_script = sum("\u0370" <= letter < "\u1e00" or letter >= "\u3000" for letter in sample)
    enough = len(sample) >= _ENOUGH_LETTERS or other_script > max(5, len(sample) / 2)
    clear = enough and best != "zxx" and scores[best] - to_beat > _CLEAR_LEAD * len(sample)
    return best if clear else ""


@cache
def identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
