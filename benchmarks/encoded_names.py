"""What an encoder adds to a thesaurus with few records, or in another language. It needs the extra `multilingual`.

    python -m benchmarks.encoded_names [--encoder FOLDER]

Only training parts are read. The library's other documents have no labels, and those that are scored are new to it.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.tables import percent, print_table
from classifier.encoder import conversion, download
from classifier.encoder.runtime import Encoder, Vectors
from classifier.evaluation.ranking import ranking_figures
from classifier.examples import Concept, Example
from classifier.subjects.senses import Encode
from classifier.training.subject_trainer import train_subjects

STOCK, SCORED = 3000, 1500


def row(
    title: str, examples: list[Example], labelled: int, language: str, concepts: list[Concept], encode: Encode
) -> list[object]:
    shuffled = random.Random(0).sample(examples, len(examples))
    stock, new = shuffled[: min(STOCK, len(shuffled) * 2 // 3)], shuffled[-min(SCORED, len(shuffled) // 3) :]
    cells: list[object] = [title, f"{labelled:,}"]
    for own in (None, encode):
        unlabelled = [example.text for example in stock[labelled:]]
        model = train_subjects(stock[:labelled], language, concepts, True, {}, None, lambda *_: None, unlabelled, own)
        model.predict([new[0].text])
        started = time.process_time()
        ranked = [[topic for topic, _ in found.ranking] for found in model.predict([one.text for one in new], 10)]
        rate = len(new) / (time.process_time() - started)
        cells += [percent(ranking_figures([one.topics for one in new], ranked).ndcg_at_10), f"{rate:,.0f}"]
    return cells


def rows(encode: Encode) -> Iterator[list[object]]:
    turkish = corpora.load("dergipark-tr", test=None)
    fields = [Concept(topic, (name,)) for topic, name in enumerate(turkish.topics)]
    yield row("dergipark-tr, English names", turkish.train, 0, "tr", fields, encode)
    catalogue, concepts = corpora.with_thesaurus("tib")
    for labelled in (0, STOCK):
        yield row("tib", catalogue.train, labelled, "en", concepts, encode)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", type=Path, help="a model's folder; default: download the usual one")
    folder = parser.parse_args().encoder
    with tempfile.TemporaryDirectory() as scratch:
        if not folder:
            download.download(Path(scratch), lambda share, step: None)
        encoder = Encoder(conversion.convert(folder or Path(scratch)))
    vector_of = cache(lambda text: encoder.encode([text])[0])

    def encode(texts: Sequence[str]) -> Vectors:
        return np.array(list(map(vector_of, texts)))

    columns = ["Corpus", "Records", "nDCG@10", "Documents a CPU s", "With the encoder", "Documents a CPU s"]
    print_table("An encoder's vectors in a model of subjects", columns, rows(encode))


if __name__ == "__main__":
    main()
