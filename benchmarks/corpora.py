"""The public corpora that the benchmarks read: gzipped JSON Lines, one folder a corpus."""

import gzip
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from classifier.examples import Example, Text

FOLDER = Path(os.environ.get("CLASSMARK_CORPORA") or Path(__file__).parents[2] / "shared" / "corpora")
DEWEY = "tib-dewey"  # the records of tib that have a Dewey number, under its first three digits


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str
    topics: list[str]  # a topic's id is its place in this list
    train: list[Example]
    test: list[Example]


def path_of(name: str, part: str) -> Path:
    path = FOLDER / name / f"{part}.jsonl.gz"
    if not path.exists():
        raise SystemExit(f"{path} is missing. Set CLASSMARK_CORPORA to the folder that holds the corpora.")
    return path


def records(name: str, part: str, every: int = 1) -> list[dict[str, Any]]:
    """The records of one part (train, test or all), or each `every`-th of them for a quick run."""
    if name == DEWEY:
        numbered = [record for record in records("tib", part, every) if record.get("ddc")]
        return [{**record, "topics": [record["ddc"][0][:3]]} for record in numbered]
    with gzip.open(path_of(name, part)) as lines:
        return [orjson.loads(line) for number, line in enumerate(lines) if number % every == 0]


def load(name: str, every: int = 1, train: str = "train", test: str | None = "test") -> Corpus:
    training, testing = records(name, train, every), records(name, test, every) if test else []
    topics = sorted({topic for record in training + testing for topic in record["topics"]})
    ids = {topic: number for number, topic in enumerate(topics)}
    examples = [
        Example(key, Text(record["title"], record["text"]), tuple(ids[topic] for topic in record["topics"]))
        for key, record in enumerate(training + testing)
    ]
    return Corpus(name, training[0]["language"], topics, examples[: len(training)], examples[len(training) :])
