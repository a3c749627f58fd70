"""Tell that two texts are nearly the same, without comparing every pair.

A text is the set of its runs of three words, and two texts are as similar as the share of runs that they
have in common (Broder, "On the resemblance and containment of documents", 1997). MinHash turns the set
into a few keys, of which similar texts very likely share one; only texts that do are compared.

Keys are stored, so a change to how they are made needs every document to be looked at again.
"""

import hashlib
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from classifier.languages import split_accents

Shingles = NDArray[np.uint64]

THRESHOLD = 0.65  # about one word in fifteen changed, or a third of the text cut
_THRESHOLD_IN_A_CROWD = 0.85
LONGEST = 500_000  # characters compared, from the start
_WORDS = 3
_FEWEST_WORDS = 12  # one word changes the meaning of a shorter text, so it has to be equal
# Two texts share a key with probability 1 - (1 - similarity ** 4) ** 16: 96% at the threshold, 99.8% at 0.75.
_KEYS, _HASHES_A_KEY = 16, 4
_BY_CHANCE = 4  # runs
_SEPARATOR, _MARK = 0, 1
_BASE = 0x9E3779B97F4A7C15


def shingles(text: str) -> Shingles:
    """The sorted hashes of the text's runs of words. Case, accents, punctuation and layout do not count."""
    text = text[:LONGEST]
    # `take` and `nonzero` are several times faster than indexing by a mask.
    codes = _folding().take(np.frombuffer(f" {text}".encode("utf-16-le", "ignore"), np.uint16))
    if _MARK in codes:
        codes = codes[codes != _MARK]
    (places,) = (codes != _SEPARATOR).nonzero()
    (starts,) = (codes.take(places - 1) == _SEPARATOR).nonzero()
    if len(starts) < _FEWEST_WORDS:
        whole = " ".join(unicodedata.normalize("NFC", text).casefold().split())
        return _numbers(whole, 1 if whole else 0)
    # A polynomial hash of each run, as a difference of running sums. Arithmetic wraps at 2**64.
    powers, inverses = _powers()
    running = np.zeros(len(places) + 1, np.uint64)
    (codes.take(places) * powers[: len(places)]).cumsum(out=running[1:])
    sums = running.take(np.concatenate([starts, [len(places)]]))
    hashes = np.sort(_mixed((sums[_WORDS:] - sums[:-_WORDS]) * inverses.take(starts[: 1 - _WORDS])))
    return hashes[np.concatenate([[True], hashes[1:] != hashes[:-1]])]


def keys(text: Shingles) -> list[int]:
    """Signed 64-bit keys; none for an empty text. The first is the text's `digest`."""
    if not len(text):
        return []
    multipliers, weights = _permutations()
    least = (multipliers[:, None] * text.astype(np.uint32)).min(axis=1)
    bands = (least * weights).reshape(_KEYS, _HASHES_A_KEY).sum(axis=1)
    return [digest(text), *bands.view(np.int64).tolist()]


def digest(text: Shingles) -> int:
    """A key that only equal texts share, so that they find each other however many are merely alike."""
    return int(text.view(np.int64).sum())


def similarity(one: Shingles, other: Shingles) -> float:
    """The exact share of runs in common (Jaccard's index), from 0 to 1."""
    common = len(np.intersect1d(one, other, assume_unique=True))
    return common / max(1, len(one) + len(other) - common)


def are_near(one: Shingles, other: Shingles, crowded: bool = False) -> bool:
    """Whether two texts are near-duplicates. Short texts are often similar by chance, so their threshold is higher.

    It is also higher if they are `crowded`: many other texts share the same passage, such as a form or a licence.
    """
    threshold = _THRESHOLD_IN_A_CROWD if crowded else THRESHOLD
    share = similarity(one, other)
    return share == 1 or share >= threshold * (1 + _BY_CHANCE / max(1, len(one), len(other)))


@cache
def _folding() -> NDArray[np.uint32]:
    """Each character's plain small letter. OCR, tone placement and Turkish capitals all vary the rest."""

    def code_of(character: str) -> int:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return _MARK
        plain = split_accents(character.lower())[0]
        return ord(plain) if plain.isalnum() else _SEPARATOR

    return np.array([code_of(chr(code)) for code in range(2**16)], np.uint32)


@cache
def _powers() -> tuple[Shingles, Shingles]:
    forward, backward = (np.full(LONGEST, pow(_BASE, sign, 2**64), np.uint64) for sign in (1, -1))
    return np.cumprod(forward), np.cumprod(backward)


@cache
def _permutations() -> tuple[NDArray[np.uint32], Shingles]:
    """Odd numbers, since multiplying by one permutes the integers."""
    count = _KEYS * _HASHES_A_KEY
    return _numbers("multipliers", count).astype(np.uint32) | np.uint32(1), _numbers("weights", count) | np.uint64(1)


def _numbers(seed: str, count: int) -> Shingles:
    """The same on every machine and in every release, which NumPy's generators do not promise."""
    return np.frombuffer(hashlib.shake_128(seed.encode(errors="ignore")).digest(8 * count), "<u8")


def _mixed(hashes: Shingles) -> Shingles:
    """A polynomial's low bits depend only on the letters' low bits; this spreads the high ones over them."""
    hashes = (hashes ^ (hashes >> np.uint64(32))) * np.uint64(_BASE)
    return hashes ^ (hashes >> np.uint64(29))
