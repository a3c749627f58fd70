"""Time and memory of one training in a large library, and what its model then takes in each process.

python -m benchmarks.large_training subjects --documents 1000000
python -m benchmarks.large_training news --documents 300000

Each document joins halves of two that share a topic: articles of vntc10 for `news`, and records of tib for the rest.
So held-out documents share text with the others, and the accuracy only shows that the training worked.
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import psutil

from benchmarks import corpora
from benchmarks.peers.contestants import peak_mb
from benchmarks.tables import percent, print_table
from classifier.examples import Concept, Example, Text
from classifier.model.promise import Terms, find_policy
from classifier.model.saved import load_model, save_model
from classifier.training import sampling
from classifier.training.spool import Spool
from classifier.training.trainer import train

SCHEMES = ("subjects", "dewey", "hundreds", "news")  # `hundreds` are Dewey's ten main classes
_RARE_SHARE = 0.3  # of the records get one more subject from the whole thesaurus, and name it


def source(scheme: str) -> tuple[corpora.Corpus, list[Concept]]:
    if scheme == "news":
        return corpora.load("vntc10", test=None), []
    corpus, concepts = corpora.with_thesaurus("tib" if scheme == "subjects" else corpora.DEWEY)
    if scheme != "hundreds":
        return corpus, concepts
    examples = [replace(one, topics=(ord(corpus.topics[one.topics[0]][0]),)) for one in corpus.train]
    return replace(corpus, train=examples), []


def recombined(examples: list[Example], rare: list[Concept], documents: int) -> Iterator[Example]:
    """The same documents at every call."""
    by_topic, chance = defaultdict(list), random.Random(0)
    for example in examples:
        by_topic[example.topics[0]].append(example.text.body)
    for key in range(documents):
        one = chance.choice(examples)
        first, second = one.text.body, chance.choice(by_topic[one.topics[0]])
        added = [chance.choice(rare)] if rare and chance.random() < _RARE_SHARE else []
        body = " ".join([first[: len(first) // 2], second[len(second) // 2 :], *(own.names[0] for own in added)])
        topics, series = (*one.topics, *(own.topic for own in added)), (f"author {key // 3}", f"import {key // 50_000}")
        yield Example(key, Text(f"{one.text.title} {key}", body), topics, series=series)


def examples_of(scheme: str, documents: int) -> tuple[list[Example], list[Concept], str]:
    """Chosen and kept as the library does it."""
    corpus, concepts = source(scheme)
    library = corpus.train, concepts if scheme == "subjects" else [], documents
    most = sampling.MOST_AMONG_MANY_TOPICS if concepts else sampling.MOST
    sample, spool = sampling.sample(((one.key, one.topics) for one in recombined(*library)), most), Spool()
    evidence = dict.fromkeys(sample.even.tolist(), True) | dict.fromkeys(sample.added.tolist(), False)
    chosen = (one for one in recombined(*library) if one.key in evidence)
    examples = [replace(one, text=spool.keep(one.text), evidence=evidence[one.key]) for one in chosen]
    return examples, concepts, corpus.language


def in_use(path: str, texts: list[Text]) -> dict[str, str]:
    """Run in a new process. What is mapped from the file is shared, and so is left out of its own memory."""

    def own_mb() -> float:
        return sum(part.anonymous for part in psutil.Process().memory_maps()) / 1e6

    from classifier.languages.detection import identifier

    identifier()  # `serve` loads it once for all processes
    before, started = own_mb(), time.process_time()
    with open(path, "rb") as file:  # noqa: PTH123
        model = load_model(file)
    model.predict(texts[:1], explain=True)
    loaded = time.process_time()
    model.predict(texts)
    return {
        "First answer, s": f"{loaded - started:.2f}",
        "Classified a second": f"{len(texts) / (time.process_time() - loaded):,.0f}",
        "MB in each process": f"{own_mb() - before:.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scheme", choices=SCHEMES)
    parser.add_argument("--documents", type=int, default=100_000)
    asked = parser.parse_args()
    examples, concepts, language = examples_of(asked.scheme, asked.documents)
    started, subjects = time.process_time(), asked.scheme == "subjects"
    model = train(examples, language, concepts=concepts, subjects=subjects)
    figures = model.held_out.evaluation().figures()
    find_policy(model.held_out, 0.9, Terms(subjects=subjects))
    with tempfile.NamedTemporaryFile() as file:
        save_model(model, file)
        file.flush()
        row = {
            "Scheme": asked.scheme,
            "Documents": f"{asked.documents:,}",
            "Learned from": f"{len(examples):,}",
            "CPU seconds": f"{time.process_time() - started:.0f}",
            "Peak GB": f"{peak_mb() * 2**20 / 1e9:.1f}",
            "File, MB": f"{file.tell() / 1e6:.0f}",
            "Held out, first right": percent(figures["precision_at_1"]),
        }
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            row |= pool.apply(in_use, (file.name, [Text(one.text.title, one.text.body) for one in examples[:2000]]))
    print_table("One training, with its folds and calibration", list(row), [list(row.values())])


if __name__ == "__main__":
    main()
