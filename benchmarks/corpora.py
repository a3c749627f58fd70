"""The public corpora that the benchmarks read: gzipped JSON Lines, one folder a corpus."""

import gzip
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import orjson

from classifier.examples import Concept, Example, Text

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


def load(
    name: str, every: int = 1, train: str = "train", test: str | None = "test", known: Sequence[str] = ()
) -> Corpus:
    training, testing = records(name, train, every), records(name, test, every) if test else []
    topics = sorted({topic for record in training + testing for topic in record["topics"]}.union(known))
    ids = {topic: number for number, topic in enumerate(topics)}
    examples = [
        Example(key, Text(record["title"], record["text"]), tuple(ids[topic] for topic in record["topics"]))
        for key, record in enumerate(training + testing)
    ]
    return Corpus(name, training[0]["language"], topics, examples[: len(training)], examples[len(training) :])


def with_thesaurus(name: str, every: int = 1) -> tuple[Corpus, list[Concept]]:
    """A corpus whose topics are URIs, with all the concepts of its vocabulary."""
    if name == DEWEY:
        return _with_divisions(load(name, every))
    skos = next((FOLDER / name).glob("*.rdf.gz"), None)
    concepts = _from_skos(skos) if skos else _from_tsv(FOLDER / name / "vocabulary.tsv")
    corpus = load(name, every, known=list(concepts))
    ids = {uri: number for number, uri in enumerate(corpus.topics)}
    return corpus, [
        Concept(ids[uri], names, synonyms, *(tuple(ids[link] for link in own if link in ids) for own in links))
        for uri, (names, synonyms, *links) in concepts.items()
    ]


def _with_divisions(corpus: Corpus) -> tuple[Corpus, list[Concept]]:
    """Classes have no names here, but their digits say which lie above them."""
    ids = {topic: number for number, topic in enumerate(corpus.topics)}
    for topic in corpus.topics:
        for above in (f"{topic[:2]}-", f"{topic[:1]}--"):
            ids.setdefault(above, len(ids))
    concepts = [
        Concept(number, broader=(ids[digits[:-1].ljust(3, "-")],) if len(digits := topic.strip("-")) > 1 else ())
        for topic, number in ids.items()
    ]
    return replace(corpus, topics=list(ids)), concepts


def _from_tsv(path: Path) -> dict[str, list[tuple[str, ...]]]:
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return {uri.strip("<>"): [(name,), (), (), ()] for uri, name, *_ in rows}


def _from_skos(path: Path) -> dict[str, list[tuple[str, ...]]]:
    rdf, skos = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}", "{http://www.w3.org/2004/02/skos/core#}"
    with gzip.open(path) as file:
        return {
            concept.get(f"{rdf}about"): [
                tuple(item.get(f"{rdf}resource") or item.text for item in concept.findall(skos + kind))
                for kind in ("prefLabel", "altLabel", "broader", "related")
            ]
            for concept in ElementTree.parse(file).iter(f"{skos}Concept")
        }
