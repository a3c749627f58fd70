"""How well the proposed topics match the labels that were hidden from them, and how long proposing takes.

python -m benchmarks.proposals [--part train] [CORPUS...]
python -m benchmarks.proposals --command 30000 vntc10

The settings were chosen on the training parts.
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import mean
from typing import Any

import orjson

from benchmarks import corpora, served
from benchmarks.tables import percent, print_table
from classifier.examples import Text
from classifier.proposals.proposing import CHARACTERS, Group, propose
from tests.service import Service

Records = Sequence[dict[str, Any]]

CORPORA = ("ttc3600", "vntc10", "reuters-r8", "dergipark-tr", "dergipark-en", corpora.DEWEY)
FEW, DRAWS = 50, 5
LEFT_OUT = 3  # topics of a corpus, one at a time


def topic_of(record: dict[str, Any]) -> str:
    """Twenty groups cannot match hundreds of Dewey classes, so a number counts as its main class."""
    return str(record["topics"][0][0] if record.get("ddc") else record["topics"][0])


def groups_of(records: Records, known: Records = ()) -> list[Group]:
    def text(record: dict[str, Any]) -> Text:
        return Text(record["title"], record["text"][:CHARACTERS])

    def read(keys: list[int]) -> dict[int, Text]:
        return {key: text(records[key]) for key in keys}

    return propose(records[0]["language"], range(len(records)), read, list(map(text, known)))


def figures(records: Records) -> tuple[float, ...]:
    """The groups; the share of the documents in them; and the share of those that have their group's commonest topic.

    Then that share among each group's three most typical documents, and the CPU seconds.
    """
    started = time.process_time()
    groups = [[topic_of(records[key]) for key in group.keys] for group in groups_of(records)]
    commonest = [Counter(topics).most_common(1)[0] for topics in groups]
    grouped = sum(map(len, groups))
    typical = mean(topics[:3].count(topic) / 3 for topics, (topic, _count) in zip(groups, commonest, strict=True))
    purity = sum(count for _topic, count in commonest) / grouped
    return len(groups), grouped / len(records), purity, typical, time.process_time() - started


def row(name: str, samples: Sequence[Records]) -> list[object]:
    groups, *shares, seconds = map(mean, zip(*map(figures, samples), strict=True))
    topics = mean(len(set(map(topic_of, sample))) for sample in samples)
    return [name, f"{len(samples[0]):,}", f"{topics:.0f}", f"{groups:.0f}", *map(percent, shares), f"{seconds:.1f}"]


def missing_topics(name: str, records: Records) -> Iterator[list[object]]:
    """A library knows all topics but one. That one's documents wait, among as many of the others."""
    records = random.Random(0).sample(records, min(len(records), 3000))
    for missing, _count in Counter(map(topic_of, records)).most_common()[1 : 1 + LEFT_OUT]:
        new = [record for record in records if topic_of(record) == missing][:100]
        others = [record for record in records if topic_of(record) != missing]
        waiting = new + others[: len(new)]
        groups = groups_of(waiting, others[len(new) :][: len(waiting)])
        keys = [key for group in groups for key in group.keys]
        right = sum(key < len(new) for key in keys)
        yield [
            f"{name}: {missing}",
            len(groups),
            percent(right / len(new)),
            percent(right / len(keys) if keys else None),
        ]


def through_the_command(name: str, records: Records) -> list[object]:
    """In a real library, from the command's start to its end. Its CPU time leaves out the database's."""
    with closing(Service()) as library, tempfile.TemporaryDirectory() as folder:
        unlabelled = ({**record, "id": str(number), "topics": []} for number, record in enumerate(records))
        library.run("import_documents", served.write_records(Path(folder) / "records.jsonl", unlabelled))
        started, before = time.monotonic(), os.times()
        groups = orjson.loads(library.run("propose_topics", "--json").stdout)
        seconds, after = time.monotonic() - started, os.times()
    topics = [Counter(topic_of(records[int(key)]) for key in group["external_ids"]) for group in groups]
    grouped = sum(own.total() for own in topics)
    shares = (grouped / len(records), sum(max(own.values()) for own in topics) / grouped)
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return [name, f"{len(records):,}", len(groups), *map(percent, shares), f"{seconds:.0f}", f"{cpu:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", default=CORPORA, metavar="CORPUS")
    parser.add_argument("--part", default="test", choices=["train", "test"])
    parser.add_argument("--every", type=int, default=1, help="read only every so many records")
    parser.add_argument("--command", type=int, metavar="N", help="only run propose_topics, on so many documents")
    options = parser.parse_args()
    loaded = {name: corpora.records(name, options.part, options.every) for name in options.corpora}
    if options.command:
        drawn = {name: random.Random(0).sample(own, min(options.command, len(own))) for name, own in loaded.items()}
        columns = ["Corpus", "Documents", "Groups", "Covered", "Purity", "Seconds", "CPU seconds"]
        print_table("The command", columns, (through_the_command(*named) for named in drawn.items()))
        return
    columns = ["Corpus", "Documents", "Topics", "Groups", "Covered", "Purity", "Of the typical", "CPU seconds"]
    print_table("All the documents", columns, (row(name, [records]) for name, records in loaded.items()))
    few = (row(name, [random.Random(seed).sample(own, FEW) for seed in range(DRAWS)]) for name, own in loaded.items())
    print_table(f"{FEW} documents, the mean of {DRAWS} draws", columns, few)
    missing = (line for name, records in loaded.items() for line in missing_topics(name, records))
    print_table(
        "One topic is missing", ["Topic", "Groups", "Of its documents, proposed", "Of the proposed, its"], missing
    )


if __name__ == "__main__":
    main()
