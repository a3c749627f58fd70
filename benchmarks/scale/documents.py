"""Any number of distinct documents, recombined from one corpus."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from benchmarks.corpora import records

UNLABELLED_EVERY = 10


class Recombined:
    """Each is the first half of one vntc10 article and the second half of another of its topic."""

    def __init__(self, every: int) -> None:
        self._records = records("vntc10", "train", every)
        self._texts: dict[str, list[str]] = defaultdict(list)
        for record in self._records:
            self._texts[record["topics"][0]].append(record["text"])
        self._chance = random.Random(0)
        self.made = 0

    def take(self, count: int) -> Iterator[dict[str, Any]]:
        for _ in range(count):
            self.made += 1
            topic = self._chance.choice(self._records)["topics"][0]
            one, other = self._chance.choices(self._texts[topic], k=2)
            text = f"{one[: len(one) // 2]} {other[len(other) // 2 :]} {self.made}"
            yield {
                "id": self.made,
                "title": text[:60],
                "text": text,
                "language": "vi",
                "date": str(1990 + self.made % 30),
                "topics": [topic] if self.made % UNLABELLED_EVERY else [],
            }
