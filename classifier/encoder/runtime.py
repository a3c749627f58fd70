"""Running a converted encoder, on one core."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Text

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports to its makers, from the moment it is imported

Vectors = NDArray[np.float32]  # (texts, dimensions)

CHARACTERS = 2000  # of a text: more than the tokens that are read of it
_WINDOWS = 2  # a model reads some 80 words at a time, and a second window makes guesses two points better


def opening(text: Text) -> str:
    """What is encoded of a document."""
    return " ".join(f"{text.title}\n{text.body[: 2 * CHARACTERS]}".split())[:CHARACTERS]


class Encoder:
    def __init__(self, converted: bytes) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(converted, options, providers=["CPUExecutionProvider"])
        settings = self._session.get_modelmeta().custom_metadata_map
        tokenizer = Tokenizer.from_str(settings["tokenizer"])
        tokenizer.padding = tokenizer.truncation = None
        self._window = int(settings["tokens"]) - 2  # less the marks of a text's start and end
        self._tokenizer = tokenizer.compile()
        self.known_tokens: int = self._tokenizer.get_vocab_size()
        self.dimensions: int = self._session.get_outputs()[0].shape[0]

    def encode(self, texts: Sequence[str], windows: int = _WINDOWS) -> Vectors:
        """A vector of length one for each text: the mean of its first `windows`, by their lengths."""
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            start, *tokens, end = self._tokenizer.encode(text).ids
            for first in range(0, max(len(tokens), 1), self._window)[:windows]:
                window = np.array([start, *tokens[first : first + self._window], end], np.int64)
                vectors[row] += len(window) * unit(self._session.run(None, {"tokens": window})[0])
        return unit(vectors)


def unit(vectors: Vectors) -> Vectors:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
