"""Seeded collections of many shapes, hard enough that a model gets a good part wrong."""

from dataclasses import dataclass

import numpy as np

from classifier.examples import Example, Text
from tests.classifier.collection import WORDS


@dataclass(frozen=True)
class Shape:
    topics: int
    documents: int
    tail: float = 0.0  # topic n has n ** -tail of the first one's documents
    words: int = 50
    telling: float = 0.12  # the share of a document's words that come from its topics
    second: float = 0.0  # the chance of a second topic
    mislabelled: float = 0.1
    series: int = 1  # documents that arrive together, on one topic and with words of their own
    titles: bool = False

    def draw(self, seed, count=None):
        """Every seed draws from the same world of topics."""
        world, chance = np.random.default_rng(0), np.random.default_rng(seed)
        own = world.integers(300, len(WORDS), (self.topics, 25))
        popular, usual = _falling(self.topics, self.tail), _falling(len(WORDS), 1)
        examples = []
        while len(examples) < (count or self.documents):
            topics = np.unique(chance.choice(self.topics, 1 + (chance.random() < self.second), p=popular))
            habits = chance.integers(300, len(WORDS), 8)
            for _ in range(self.series):
                words, kind = chance.choice(len(WORDS), self.words, p=usual), chance.random(self.words)
                words = np.where(kind < self.telling, chance.choice(own[topics].ravel(), self.words), words)
                if self.series > 1:
                    words = np.where(kind > 0.8, chance.choice(habits, self.words), words)
                text = " ".join(WORDS[word] for word in words)
                given = [chance.choice(self.topics, p=popular)] if chance.random() < self.mislabelled else topics
                text = Text(text, "") if self.titles else Text("", text)
                examples.append(Example(len(examples), text, tuple(map(int, given))))
        return examples


def _falling(size, power):
    shares = np.arange(1.0, size + 1) ** -power
    return shares / shares.sum()
