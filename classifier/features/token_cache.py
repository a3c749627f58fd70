"""The numbers of tokens met before, looked up from their bytes by array operations alone."""

import secrets

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

# A hash's first bits choose a slot, which holds its other bits and the number. So one read both checks and
# answers, and threads need no lock.
_BITS = np.uint64(20)
_REST = np.uint64(64) - _BITS
MISSING = (1 << int(_BITS)) - 1
SCATTER = np.uint64(0x9E3779B97F4A7C15)
_SEED = np.uint64(secrets.randbits(64))  # so that nobody can write a token that passes for another
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], dtype=np.uint64)
_LONG = 24  # bytes
PADDING = b" " * 8


def hashes(data: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> Hashes:
    """64 bits for each token of `data`, which ends in `PADDING`."""
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    sizes = ends - starts
    found = eights[starts]
    found &= _FIRST_BYTES.take(sizes, mode="clip")
    found ^= _SEED
    found *= SCATTER
    longer = (sizes > 8).nonzero()[0]
    for done in range(8, _LONG, 8):
        if not len(longer):
            return found
        left, so_far = sizes.take(longer) - done, found.take(longer)
        more = eights[starts.take(longer) + done] & _FIRST_BYTES.take(left, mode="clip")
        found[longer] = (so_far ^ (so_far >> np.uint64(29)) ^ more) * SCATTER
        longer = longer[left > 8]
    spans = zip(starts.take(longer).tolist(), ends.take(longer).tolist(), strict=True)
    found.view(np.int64)[longer] = [hash(data[start:end]) for start, end in spans]
    return found


class TokenCache:
    """A hash table of fixed size. On a collision it keeps the earlier token, which is usually the commoner."""

    def __init__(self) -> None:
        self._slots = np.zeros(1 << int(_BITS), dtype=np.uint64)

    def get(self, tokens: Hashes) -> NDArray[np.int32]:
        """Each token's number, or `MISSING`."""
        found = self._slots.take((tokens >> _REST).view(np.int64))
        found ^= tokens << _BITS
        return np.minimum(found, np.uint64(MISSING), out=found).astype(np.int32)

    def put(self, tokens: Hashes, numbers: NDArray[np.int32]) -> None:
        """A number of `MISSING` or more is not kept."""
        slots = (tokens >> _REST).view(np.int64)
        free = ((self._slots[slots] == 0) & (numbers < MISSING)).nonzero()[0][::-1]
        self._slots[slots[free]] = (tokens[free] << _BITS) | numbers[free].astype(np.uint64)
