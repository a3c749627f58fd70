"""The CNN: trained by TensorFlow in a fresh process, and scored here with NumPy.

TensorFlow hangs in a process forked after it has run, and never gives its memory back: no worker imports it.
"""

import io
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import log_softmax

from classifier.examples import ClassifierError
from classifier.methods import options
from classifier.methods.doc2vec.base import Arrays, Doc2VecMethod
from classifier.methods.doc2vec.vectors import Vectors

PROGRAM = Path(__file__).with_name("cnn_training.py")
SIDE = 10
CONVOLUTIONS = 4
LAYERS = 7
CURVES = {
    "loss": "loss",
    "accuracy": "accuracy",
    "validation_loss": "val_loss",
    "validation_accuracy": "val_accuracy",
}
_FEWEST_TO_VALIDATE = 100


class Doc2VecCNN(Doc2VecMethod):
    defaults = {**Doc2VecMethod.defaults, "cnn_epochs": 15}

    def __init__(self, language: str, **given: Any) -> None:
        super().__init__(language, **given)
        options.count(self.options, "cnn_epochs", most=1000)

    @classmethod
    def check_trainable(cls) -> None:
        if not (find_spec("tensorflow") and find_spec("keras")):
            raise ClassifierError(
                "Training doc2vec-cnn needs TensorFlow, which is not installed. "
                'Install the cnn extra: in Classmark\'s folder, run pip install ".[cnn]" or uv sync --extra cnn.'
            )

    def details(self) -> dict[str, Any]:
        curves = {name: self._arrays.get(f"curve_{keras_name}") for name, keras_name in CURVES.items()}
        return {"curves": {name: curve.tolist() for name, curve in curves.items() if curve is not None}}

    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        layout = _layout(vectors)
        given = {
            "images": _images(vectors, layout),
            "members": members,
            "validation": _validation(vectors, members, self.options["seed"]),
            "seed": self.options["seed"],
            "epochs": self.options["cnn_epochs"],
        }
        learned = layout | _run(given, self.pulse)
        # Scoring uses NumPy, so check that it agrees with Keras, whose order of weights could change.
        if not np.allclose(learned.pop("check"), np.exp(self._predict(learned, vectors[:8])), atol=0.01):
            raise ClassifierError("The trained CNN does not score as it did in Keras. Use another method.")
        return learned

    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        values = _images(vectors, arrays)
        for layer in range(LAYERS):
            kernel = arrays[f"kernel_{layer}"]
            if layer < CONVOLUTIONS:
                patches = sliding_window_view(values, (3, 3), (1, 2))
                values = np.tensordot(patches, kernel, ((4, 5, 3), (0, 1, 2)))
            else:
                values = values.reshape(len(values), -1) @ kernel
            values += arrays[f"bias_{layer}"]
            values = np.maximum(values, 0) if layer < LAYERS - 1 else log_softmax(values, axis=1)
        return values


def _layout(vectors: Vectors) -> Arrays:
    """How a vector becomes an image: its principal components, the largest in the middle.

    A vector's dimensions have no order of their own, and unpadded convolutions hardly see the edges.
    """
    centre = vectors.mean(axis=0)
    variances, directions = np.linalg.eigh((vectors - centre).T @ (vectors - centre) / len(vectors))
    offsets = (np.arange(SIDE) - (SIDE - 1) / 2) ** 2
    outermost_first = np.argsort(-np.add.outer(offsets, offsets).ravel(), kind="stable")
    rotation = np.empty_like(directions)
    rotation[:, outermost_first] = directions / np.sqrt(max(variances.mean(), 1e-12))
    return {"centre": centre, "rotation": rotation}


def _images(vectors: Vectors, layout: Arrays) -> NDArray[np.float32]:
    return ((vectors - layout["centre"]) @ layout["rotation"]).reshape(-1, SIDE, SIDE, 1)


def _validation(vectors: Vectors, members: NDArray[np.bool_], seed: int) -> NDArray[np.bool_]:
    """The tenth of the documents that chooses the epoch. A small topic has none to spare."""
    # Duplicates have equal vectors, so drawing among distinct vectors keeps them on one side.
    distinct = np.unique(vectors, axis=0, return_inverse=True)[1]
    lots = np.random.default_rng(seed).permutation(distinct.max() + 1)
    needed = members[:, members.sum(axis=0) < 10].any(axis=1)
    return (lots[distinct] % 10 == 0) & ~needed & (len(lots) >= _FEWEST_TO_VALIDATE)


def _run(given: dict[str, Any], pulse: Callable[[], None]) -> Arrays:
    request = io.BytesIO()
    np.savez(request, **given)
    environment = os.environ | {"KERAS_BACKEND": "tensorflow", "TF_CPP_MIN_LOG_LEVEL": "2"}
    # Not multiprocessing, which Celery's daemonic children may not use. Nameless files leave nothing.
    with TemporaryFile() as result, TemporaryFile() as log:
        command = [sys.executable, "-P", str(PROGRAM)]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=result, stderr=log, env=environment)
        assert child.stdin
        try:
            with suppress(BrokenPipeError):  # it has died already; its status is reported below
                child.stdin.write(request.tell().to_bytes(8) + request.getvalue())
                child.stdin.flush()
            while child.returncode is None:
                pulse()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(timeout=1)
        finally:
            child.kill()
            child.communicate()
        if child.returncode:
            log.seek(0)
            lines = log.read().decode(errors="replace").strip().splitlines()
            cause = lines[-1] if lines and child.returncode > 0 else "it was killed, probably for lack of memory"
            raise ClassifierError(f"Training the CNN failed: {cause}")
        result.seek(0)
        return dict(np.load(result))
