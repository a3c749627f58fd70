"""Joining Vietnamese syllables into the words that pyvi's `tokenize` gives, with its model and many times faster.

The model is a linear-chain CRF with two labels: a syllable begins a word, or continues one. So one number, its
leaning to continue, says all that the features say of a syllable. Most of it is worked out once for each spelling.
"""

import string
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.keywords.pyvi_model import BEGINS, CONTINUES, pyvi_model


@dataclass(frozen=True, slots=True)
class Syllable:
    """A syllable, a number or a punctuation mark, with what the model says of it."""

    text: str
    lower: str
    # What it adds to the leaning of itself, of the syllable after it and of the one before it: three doubles.
    leanings: bytes
    # Whatever the model says, it is joined only to a syllable before it whose rank is at least its own.
    rank: int


_ALONE, _SMALL, _CAPITAL = range(3)


def syllable_of(text: str) -> Syllable:
    leanings, lower = pyvi_model().leanings, text.lower()
    shapes = {"istitle": text.istitle(), "isupper": text.isupper(), "isdigit": text.isdigit()}
    features = [f"word.lower():{lower}", *(f"word.{shape}()" for shape, holds in shapes.items() if holds)]
    sums = [sum(leanings.get(seen + name, 0) for name in features) for seen in ("", "-1:", "+1:")]
    rank = _ALONE if text in string.punctuation or text[0].isdigit() else _CAPITAL if text[0].istitle() else _SMALL
    return Syllable(text, lower, struct.pack("3d", *sums), rank)


def join(syllables: Sequence[Syllable]) -> list[str]:
    """The words, each with spaces between its syllables."""
    if not syllables:
        return []
    words, before = [syllables[0].text], syllables[0].rank
    for syllable, continues in zip(syllables[1:], _likeliest_labels(_leanings(syllables))[1:], strict=True):
        if continues and _ALONE < syllable.rank <= before:
            words[-1] += " " + syllable.text
        else:
            words.append(syllable.text)
        before = syllable.rank
    return words


def _leanings(syllables: Sequence[Syllable]) -> list[float]:
    model = pyvi_model()
    lower = [syllable.lower for syllable in syllables]
    own, forward, backward = np.frombuffer(b"".join([syllable.leanings for syllable in syllables])).reshape(-1, 3).T
    leanings = own + model.leanings["bias"]
    leanings[1:] += forward[:-1]
    leanings[:-1] += backward[1:]
    # The first and the last syllable of each listed word.
    for span, name in ((1, "bi_gram"), (2, "tri_gram")):
        runs = zip(*(lower[start:] for start in range(span + 1)), strict=False)
        listed = np.frombuffer(bytes(map(model.words.__contains__, runs)), bool)
        leanings[:-span] += listed * model.leanings[f"+{span}:word.{name}()"]
        leanings[span:] += listed * model.leanings[f"-{span}:word.{name}()"]
    return leanings.tolist()


def _likeliest_labels(leanings: list[float]) -> list[bool]:
    """Viterbi's algorithm, on the lead of the best path that continues a word over the best that begins one."""
    step = pyvi_model().transitions
    # With a lead above these, the best way to begin a word next, or to continue one, is from a continuing syllable.
    to_begin, to_continue = (step[BEGINS, label] - step[CONTINUES, label] for label in (BEGINS, CONTINUES))
    base = step[BEGINS, CONTINUES] - step[BEGINS, BEGINS]
    leads = leanings[:1]
    lead = leads[0]
    for leaning in leanings[1:]:
        gain = lead - to_continue if lead > to_continue else 0.0
        loss = lead - to_begin if lead > to_begin else 0.0
        lead = leaning + base + gain - loss
        leads.append(lead)

    labels, needed = [], 0.0
    for lead in reversed(leads):
        continues = lead > needed
        labels.append(continues)
        needed = to_continue if continues else to_begin
    return labels[::-1]
