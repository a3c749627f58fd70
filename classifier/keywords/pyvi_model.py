"""pyvi's trained model and its list of words, read from its files.

Importing pyvi would unpickle the model, which loads scikit-learn and leaves a temporary file behind a killed worker.
"""

import pickletools
import struct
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
    folder = files("pyvi") / "models"
    values = (value for _, value, _ in pickletools.genops((folder / "pyvi3.pkl").read_bytes()))
    # The pickle holds a CRFsuite model file, as a string with a character for each byte.
    crf = next(value for value in values if isinstance(value, str) and value.startswith("lCRF")).encode("latin-1")
    weights_at, labels_at, features_at = struct.unpack_from("<3I", crf, 28)
    labels, features = _names(crf, labels_at), _names(crf, features_at)
    (size,) = struct.unpack_from("<I", crf, weights_at + 4)

    leanings, transitions = dict.fromkeys(features, 0.0), {}
    for is_transition, source, label, weight in struct.iter_unpack("<3Id", crf[weights_at + 12 : weights_at + size]):
        if is_transition:
            transitions[labels[source], labels[label]] = weight
        else:
            leanings[features[source]] += weight if labels[label] == CONTINUES else -weight
    words = (tuple(line.split(" ")) for line in (folder / "words.txt").read_text("utf-8").split("\n"))
    return PyviModel(leanings, transitions, frozenset(word for word in words if len(word) in (2, 3)))


def _names(crf: bytes, start: int) -> list[str]:
    """The strings of one of CRFsuite's tables. Each is stored as its number, its size and its bytes with a NUL."""
    count, index = struct.unpack_from("<2I", crf, start + 16)
    places = (start + offset + 8 for offset in struct.unpack_from(f"<{count}I", crf, start + index))
    return [crf[place : crf.index(0, place)].decode() for place in places]
