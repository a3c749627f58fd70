"""pyvi's trained models and its list of words, read from its files.

Importing pyvi would unpickle the model, which loads scikit-learn and leaves a temporary file behind a killed worker.
"""

import pickletools
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

BEGINS, CONTINUES = "B_W", "I_W"  # its two labels


@dataclass(frozen=True)
class PyviModel:
    leanings: dict[str, float]  # how much more a feature speaks for CONTINUES than for BEGINS
    transitions: dict[tuple[str, str], float]  # from one syllable's label to the next one's
    words: frozenset[tuple[str, ...]]  # those of two or three syllables


@cache
def pyvi_model() -> PyviModel:
    leanings: dict[str, float] = defaultdict(float)
    transitions = {}
    for is_transition, source, label, weight in _weights("pyvi3.pkl"):
        if is_transition:
            transitions[source, label] = weight
        else:
            leanings[source] += weight if label == CONTINUES else -weight
    lines = (files("pyvi") / "models" / "words.txt").read_text("utf-8").split("\n")
    words = (tuple(line.split(" ")) for line in lines)
    return PyviModel(dict(leanings), transitions, frozenset(word for word in words if len(word) in (2, 3)))


@cache
def word_classes() -> dict[str, str]:
    """Each word's likeliest class out of context, by pyvi's tagger: N for a noun, V for a verb and so on."""
    bias: dict[str, float] = {}
    words: dict[str, dict[str, float]] = defaultdict(dict)
    for _is_transition, source, label, weight in _weights("pyvipos3.pkl"):
        if source == "bias":
            bias[label] = weight
        elif source.startswith("word.lower():") and weight > 0:
            words[source.partition(":")[2].replace("_", " ")][label] = weight
    return {word: max(own, key=lambda label: own[label] + bias[label]) for word, own in words.items()}


def _weights(name: str) -> Iterator[tuple[bool, str, str, float]]:
    """A model's weights: whether it is a transition's, the label or feature that it leads from, and its label."""
    values = (value for _, value, _ in pickletools.genops((files("pyvi") / "models" / name).read_bytes()))
    # The pickle holds a CRFsuite model file, as bytes or as a string with a character for each byte.
    held = next(value for value in values if isinstance(value, str | bytes) and value[:4] in ("lCRF", b"lCRF"))
    crf = held.encode("latin-1") if isinstance(held, str) else held
    weights_at, labels_at, features_at = struct.unpack_from("<3I", crf, 28)
    labels, features = _names(crf, labels_at), _names(crf, features_at)
    (size,) = struct.unpack_from("<I", crf, weights_at + 4)
    for is_transition, source, label, weight in struct.iter_unpack("<3Id", crf[weights_at + 12 : weights_at + size]):
        yield bool(is_transition), (labels if is_transition else features)[source], labels[label], weight


def _names(crf: bytes, start: int) -> list[str]:
    """The strings of one of CRFsuite's tables. Each is stored as its number, its size and its bytes with a NUL."""
    count, index = struct.unpack_from("<2I", crf, start + 16)
    places = (start + offset + 8 for offset in struct.unpack_from(f"<{count}I", crf, start + index))
    return [crf[place : crf.index(0, place)].decode() for place in places]
