"""Trains the Turkish paper's CNN. It is run as a program of its own, by `cnn.py`, and never imported.

Standard input gives a length and an .npz of that length; standard output gets the result as an .npz.
"""

import io
import os
import sys
import threading
from typing import Any

import numpy as np

FILTERS = (16, 32, 64, 128)
DENSE = 4096
LARGEST_BATCH = 128
RATE = 1e-3
NOISE = 0.7
DROPOUT = 0.2
SMOOTHING = 0.1
PATIENCE = 5


def network(keras: Any, topics: int) -> Any:
    layers = keras.layers
    # The noise and the dropout act only in training. Without them the 19 million weights overfit.
    stack = [keras.Input((10, 10, 1)), layers.GaussianNoise(NOISE)]
    for filters in FILTERS:
        stack += [layers.Conv2D(filters, 3, activation="relu"), layers.MaxPooling2D(1)]
    stack.append(layers.Flatten())
    for _ in range(2):
        stack += [layers.Dense(DENSE, activation="relu"), layers.Dropout(DROPOUT)]
    return keras.Sequential([*stack, layers.Dense(topics, activation="softmax")])


def train(given: Any) -> dict[str, Any]:
    import keras
    import tensorflow as tf

    keras.utils.set_random_seed(int(given["seed"]))
    tf.config.experimental.enable_op_determinism()
    images, members, checking = given["images"], given["members"], given["validation"]
    epochs, validated = int(given["epochs"]), bool(checking.any())
    documents = int((~checking).sum())
    batch = min(LARGEST_BATCH, max(8, documents // 16))  # a small library needs its share of steps too
    steps = epochs * -(-documents // batch)
    rate = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=RATE, warmup_steps=steps // 20 + 1)
    model = network(keras, members.shape[1])
    model.compile(
        keras.optimizers.Adam(rate),
        keras.losses.CategoricalCrossentropy(label_smoothing=SMOOTHING),
        metrics=["accuracy"],
    )
    stop = keras.callbacks.EarlyStopping(patience=PATIENCE, start_from_epoch=epochs // 2, restore_best_weights=True)
    history = model.fit(
        images[~checking],
        _targets(members[~checking]),
        batch_size=batch,
        epochs=epochs,
        validation_data=(images[checking], _targets(members[checking])) if validated else None,
        validation_batch_size=1024,
        callbacks=[stop] if validated else [],
        verbose=0,
    )
    layers = [layer for layer in model.layers if hasattr(layer, "kernel")]
    return {
        **{f"kernel_{n}": layer.kernel.numpy() for n, layer in enumerate(layers)},
        **{f"bias_{n}": layer.bias.numpy() for n, layer in enumerate(layers)},
        **{f"curve_{name}": np.array(values) for name, values in history.history.items()},
        # What Keras itself answers, against which the caller checks its own arithmetic.
        "check": model(images[:8]).numpy(),
    }


def _targets(members: Any) -> Any:
    """A document with several topics gives each an equal share."""
    return members / members.sum(axis=1, keepdims=True, dtype=np.float32).clip(1)


def _end_with_parent() -> None:
    os.read(0, 1)  # returns when the other end closes, however the parent ended
    os._exit(1)


def main() -> None:
    result = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the libraries print must stay out of the result
    given = np.load(io.BytesIO(sys.stdin.buffer.read(int.from_bytes(sys.stdin.buffer.read(8)))))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with result:
        np.savez(result, **train(given))


if __name__ == "__main__":
    main()
