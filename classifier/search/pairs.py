"""A Bloom filter of the pairs of neighbouring words in a document.

It is far smaller than the document's sequence of words, and rules out most of the documents that have a phrase's
words but not the phrase. It never rules out one that has it.
"""

import numpy as np
from numpy.typing import NDArray

_MOST_BITS = 4096  # a book fills them all, and is then always opened
_BITS_A_WORD = 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: the high bits of the product depend on every bit


def places(sequence: NDArray[np.uint32]) -> NDArray[np.uint16]:
    """Two bits for each pair. A filter's size is a power of two, and it takes each of these modulo that."""
    mixed = np.ndarray(max(len(sequence) - 1, 0), "<u8", sequence, strides=4) * _MIXER  # overlapping pairs
    return mixed.astype("<u8", copy=False).view("<u2").reshape(-1, 4)[:, 2:] >> 4


def pair_filter(sequence: NDArray[np.uint32]) -> bytes:
    """Its bits are in the order of PostgreSQL's `get_bit`."""
    size = min(_MOST_BITS, _BITS_A_WORD << len(sequence).bit_length())
    bits = np.zeros(size, np.bool_)
    bits[places(sequence) & (size - 1)] = True
    return np.packbits(bits, bitorder="little").tobytes()
