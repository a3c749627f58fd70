"""Any number of distinct catalogue records, recombined from the training part of tib."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from benchmarks import corpora
from benchmarks.schemes import labels_of

UNLABELLED_EVERY = 20
ABSTRACT_WORDS = 60
# Of each twenty records, one is for staff and one for readers. One in a hundred of the public ones is under embargo.
_ACCESS = ["staff", "readers", *["public"] * 18]


class Recombined:
    """A record has the labels and the title of one of tib's, and half of its abstract from another of a subject of it.

    It depends on its number alone, so a library can be grown in several runs.
    """

    def __init__(self) -> None:
        self.sources = corpora.records("tib", "train")
        self.labels = [labels_of(record) for record in self.sources]
        self._words = [record["text"].split() for record in self.sources]
        self._names = sorted({word for words in self._words for word in words if word.isalpha() and word.istitle()})
        self._by_subject: dict[str, list[int]] = defaultdict(list)
        for place, record in enumerate(self.sources):
            for subject in record["topics"]:
                self._by_subject[subject].append(place)

    def take(self, first: int, count: int) -> Iterator[dict[str, Any]]:
        return map(self._record, range(first, first + count))

    def _record(self, number: int) -> dict[str, Any]:
        chance = random.Random(number)
        one = chance.randrange(len(self.sources))
        labels = self.labels[one]
        other = chance.choice(self._by_subject[chance.choice(labels["main"])])
        record = {
            "id": f"r{number}",
            "title": f"{self.sources[one]['title']} : {self._passage(other, 3, chance)}",
            "abstract": " ".join(self._passage(place, ABSTRACT_WORDS // 2, chance) for place in (one, other)),
            "authors": [", ".join(chance.choices(self._names, k=2)) for _ in range(chance.randint(1, 2))],
            "language": "en",
            "date": str(chance.randint(1975, 2024)),
            "access": chance.choice(_ACCESS),
        }
        if record["access"] == "public" and chance.random() < 0.01:
            record["embargo_until"] = "2100-01-01"
        if number % UNLABELLED_EVERY:
            record |= {"topics": labels["main"], "schemes": {slug: labels[slug] for slug in ("ddc", "type")}}
        return record

    def _passage(self, place: int, length: int, chance: random.Random) -> str:
        words = self._words[place]
        start = chance.randint(0, max(0, len(words) - length))
        return " ".join(words[start : start + length])


def books() -> Iterator[dict[str, Any]]:
    """FAO's whole reports, without their subjects, which are of another vocabulary."""
    for record in corpora.records("fao", "test"):
        yield {name: record[name] for name in ("id", "title", "text", "language")} | {"access": "public"}
