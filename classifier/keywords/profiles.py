"""Which topic a keyword belongs to."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def owners_of(counts: csr_array, sizes: NDArray[np.floating]) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """Each word's one topic, and that topic's part in the word's use, from 0 to 1.

    `counts`, (topics, words), says in how many of a topic's `sizes` documents each word is a keyword. The
    owner is the topic where that share of documents is highest.
    """
    if not counts.shape[1]:
        return np.zeros(0, np.intp), np.zeros(0)
    shares = csr_array(counts.T / np.maximum(sizes, 1))
    return shares.argmax(axis=1), shares.max(axis=1).toarray() / np.maximum(shares.sum(axis=1), 1e-12)
