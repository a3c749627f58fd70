"""Time and memory of one training at a large size, on documents recombined from vntc10.

python -m benchmarks.large_training --documents 50000 --topics 1000
python -m benchmarks.large_training --documents 300000

Each document joins halves of two articles on one topic. With more than ten topics, each of the ten is split
by words that are planted in its documents, so the accuracy only shows that the training worked.
"""

import argparse
import random
import resource
import tempfile
import time
from collections import defaultdict
from statistics import mean

from benchmarks import corpora
from benchmarks.tables import percent, print_table
from classifier.examples import Example, Text
from classifier.model.saved import save_model
from classifier.training.spool import Spool
from classifier.training.trainer import train

_TOPICS = 10  # of vntc10


def recombined(documents: int, topics: int, corpus: str = "vntc10") -> list[Example]:
    articles = defaultdict(list)
    for example in corpora.load(corpus, test=None).train:
        articles[example.topics[0]].append(example.text.body)
    chance, examples, spool = random.Random(0), [], Spool()
    for key in range(documents):
        topic = chance.randrange(topics)
        one, other = chance.choices(articles[topic % _TOPICS], k=2)
        planted = [f"m{topic}x{chance.randrange(20)}" for _ in range(6 if topics > _TOPICS else 0)]
        body = " ".join([one[: len(one) // 2], other[len(other) // 2 :], *planted])
        examples.append(Example(key, spool.keep(Text("", body)), (topic,)))
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=30_000)
    parser.add_argument("--topics", type=int, default=10)
    size = parser.parse_args()
    examples = recombined(size.documents, size.topics)
    started = time.process_time()
    model = train(examples, "vi")
    seconds = time.process_time() - started
    with tempfile.TemporaryFile() as file:
        save_model(model, file)
        megabytes = file.tell() / 1e6
    texts = [example.text for example in examples[:2000]]
    started = time.process_time()
    topics = [prediction.topics for prediction in model.predict(texts)]
    predicted = time.process_time()
    model.explain(texts, topics)
    held_out = zip(model.held_out.true, model.held_out.predicted, strict=True)
    row = {
        "Documents": f"{size.documents:,}",
        "Topics": f"{size.topics:,}",
        "CPU seconds": f"{seconds:.0f}",
        "Peak GB": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.1f}",
        "File, MB": f"{megabytes:.0f}",
        "Held-out accuracy": percent(model.held_out.evaluation().accuracy),
        "Right one of the ten": percent(mean(true[0] % _TOPICS == found[0] % _TOPICS for true, found in held_out)),
        "Classified a second": f"{len(texts) / (predicted - started):,.0f}",
        "Explained a second": f"{len(texts) / (time.process_time() - predicted):,.0f}",
    }
    print_table("One training, with its folds and calibration", list(row), [list(row.values())])


if __name__ == "__main__":
    main()
