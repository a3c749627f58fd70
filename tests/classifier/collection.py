"""Made-up collections whose right answers are known."""

import random
from itertools import product

import numpy as np

from classifier.evaluation.figures import HeldOut
from classifier.examples import Example, Text

WORDS = ["".join(letters) for letters in product("bdfgkmnprtvz", "aou", "bdfgkmnprtvz", "aou", "kpx")]
random.Random(0).shuffle(WORDS)
FILLER = ["the", "of", "and", "with", "from", "that", "which", "for", *WORDS[:60]]


def words_of(topic):
    return WORDS[100 + 30 * topic : 130 + 30 * topic]


def text_on(*topics, seed=0, length=60, share=0.3):
    chance = random.Random(f"{topics} {seed}")
    words = [
        chance.choice(words_of(chance.choice(topics)) if chance.random() < share else FILLER) for _ in range(length)
    ]
    return Text("", " ".join(words))


def collection(sizes, **how):
    """`sizes` maps a topic, or a tuple of topics, to its number of documents."""
    examples = []
    for topics, size in sizes.items():
        topics = topics if isinstance(topics, tuple) else (topics,)
        for seed in range(1000, 1000 + size):
            examples.append(Example(len(examples), text_on(*topics, seed=seed, **how), topics))
    return examples


def held_out(confidence, right, predicted=None, **fields):
    """Cases of topics 1 and 2 in turn, unless `predicted` says otherwise; a wrong one is of the other."""
    size = len(confidence)
    predicted = predicted or [1 + row % 2 for row in range(size)]
    return HeldOut(
        **{
            "keys": np.arange(size),
            "true": [(p if ok else 1 + (p == 1),) for p, ok in zip(predicted, right, strict=True)],
            "predicted": [(p,) for p in predicted],
            "confidence": np.asarray(confidence, dtype=float),
            "evidence": np.ones(size, dtype=bool),
            "fit": np.ones(size),
            "disagreement": np.zeros(size),
            **fields,
        }
    )
