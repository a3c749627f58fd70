"""How far English labels teach Turkish, on journal abstracts. It needs the extra `multilingual`.

    python -m benchmarks.across_languages [--encoder FOLDER] [--cache FOLDER]

The Turkish training part is the library's unlabelled stock. The test part is never seen in training, except in the
last column, where it waits in the library without labels, as arrivals do.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.cache import Cache
from benchmarks.tables import percent, print_table
from classifier.encoder import conversion, download
from classifier.encoder.runtime import Encoder, Vectors, opening
from classifier.examples import Example, Text
from classifier.training.teaching import Teaching
from classifier.training.trainer import train

COLUMNS = ["Turkish labels", "Without, %", "Taught, %", "Teacher kept", "CPU s", "Taught, arrivals waiting, %"]


def rows(encode: Callable[[str, Sequence[str]], Vectors], draws: int) -> Iterator[list[object]]:
    parts = [("dergipark-tr", "train"), ("dergipark-tr", "test"), ("dergipark-en", "train")]
    records = [corpora.records(*part) for part in parts]
    topics = sorted({record["topics"][0] for part in records for record in part})
    keys = iter(range(sum(map(len, records))))
    stock, test, english = (
        [Example(next(keys), Text(r["title"], r["text"]), (topics.index(r["topics"][0]),)) for r in part]
        for part in records
    )
    vectors = np.vstack(
        [
            encode("-".join(part), [opening(example.text) for example in examples])
            for part, examples in zip(parts, (stock, test, english), strict=True)
        ]
    )
    names = dict(enumerate(encode("dergipark-names", topics)[:, None]))
    # A library does not learn the words of a topic that only another language uses.
    words = {topic: [topics[topic]] for example in stock for topic in example.topics}

    def score(labelled: list[Example], foreign: list[Example] | None, waiting: Sequence[Example] = ()) -> list[float]:
        """The accuracy, whether the teacher was kept, and the time. `foreign` is None for no encoder."""
        known = {example.key for example in labelled}
        pupils = [example for example in (*stock, *waiting) if example.key not in known]
        texts = [example.text for example in pupils]
        teaching = foreign is not None and Teaching(
            own={key: vectors[key] for key in known},
            unlabelled=texts,
            unlabelled_vectors=vectors[[example.key for example in pupils]],
            foreign=vectors[[example.key for example in foreign]],
            foreign_topics=[example.topics for example in foreign],
            names=names,
        )
        started = time.process_time()
        model = train(labelled, "tr", unlabelled=texts, names=words, teaching=teaching or None)
        seconds, predictions = time.process_time() - started, model.predict([example.text for example in test])
        right = np.mean([guess.topics == example.topics for guess, example in zip(predictions, test, strict=True)])
        return [float(right), model.details.get("teaching", {}).get("used", False), seconds]

    def few(count: int, seed: int) -> list[Example]:
        shuffled = random.Random(seed).sample(stock, len(stock))
        return [e for topic in range(len(topics)) for e in [e for e in shuffled if e.topics == (topic,)][:count]]

    cases = {
        "None, and no English ones: names only": ([[]], []),
        "None": ([[]], english),
        "5 a topic": ([few(5, seed) for seed in range(draws)], english),
        "All": ([stock], english),
    }
    for title, (samples, foreign) in cases.items():
        without = np.mean([score(labelled, None)[0] for labelled in samples])
        right, kept, seconds = np.mean([score(labelled, foreign) for labelled in samples], axis=0)
        waiting = score(samples[0], foreign, test)[0]
        times = f"{kept * len(samples):.0f} of {len(samples)}"
        yield [title, percent(float(without)), percent(right), times, f"{seconds:.0f}", percent(waiting)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", type=Path, help="a model's folder; default: download the usual one")
    parser.add_argument("--cache", type=Path, help="keep the vectors here, for the next run with the same encoder")
    parser.add_argument("--draws", type=int, default=3, help="of five labels a topic")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = Cache(arguments.cache or Path(scratch, "vectors"))

        @cache
        def encoder() -> Encoder:
            if not arguments.encoder:
                download.download(Path(scratch), lambda share, step: None)
            return Encoder(conversion.convert(arguments.encoder or Path(scratch)))

        def encode(name: str, texts: Sequence[str]) -> Vectors:
            return np.array(kept.get(name, lambda: encoder().encode(texts)), np.float16).astype(np.float32)

        print_table("dergipark-tr, taught by dergipark-en", COLUMNS, rows(encode, arguments.draws))


if __name__ == "__main__":
    main()
