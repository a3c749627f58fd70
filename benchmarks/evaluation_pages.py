"""The pages that show a model's figures, when it was tested on all of `tib`: 41,333 records with 22,625 subjects.

    python -m benchmarks.evaluation_pages [--earlier PATH/TO/classmark]

A small model's evaluation is replaced by one of that size. Its answers are made up: half of them are right.
"""

import argparse
import random
from functools import partial
from typing import Any

from psycopg.types.json import Jsonb

from benchmarks import corpora
from benchmarks.large_vocabulary import cost
from benchmarks.tables import print_table
from classifier.evaluation.figures import evaluate
from tests.service import CHECKOUT, Service

FIRST_ID, BRANCHES = 1000, 40
PAGES = {"Dashboard": "", "Evaluation": "evaluation/", "A topic": "topics/{topic}/"}
_TOPICS = """
    INSERT INTO library_topic (id, parent_id, name, key, also_under, names, alternative_names, seed_words, uri, uuid,
                               notation, notes, links, undone, stamp)
    SELECT %(first)s + n, CASE WHEN n >= %(branches)s THEN %(first)s + n %% %(branches)s END, 'T' || n, 't' || n,
           '{}', '{}', '{}', '{}', '', gen_random_uuid(), '', '{}', '{}', false, 0
    FROM generate_series(0, %(topics)s) n
"""
_CHANGE = """
    INSERT INTO library_topicchange (number, stamp, topics)
    SELECT 1000000, 1, array_agg(id) FROM library_topic
"""


def measure(program: str | None, stored: dict[str, Any]) -> list[float]:
    with Service(program=program and [program]) as service:
        service.sql("UPDATE library_preferences SET retrain_automatically = false")
        service.run("import_documents", CHECKOUT / "library" / "demo" / "en.jsonl")
        service.run("train")
        service.sql(_TOPICS, {"first": FIRST_ID, "branches": BRANCHES, "topics": len(stored["topics"])})
        service.sql(_CHANGE)
        # An earlier release stored the square matrix too.
        kept = stored if program else {name: value for name, value in stored.items() if name != "confusion"}
        service.sql("UPDATE library_trainedmodel SET evaluation = %s", [Jsonb(kept)])
        browser, [(topic,)] = service.signed_in(), service.sql("SELECT max(topics[1]) FROM library_document")

        def show(path: str) -> None:
            browser.get(f"{service.url}/admin/{path.format(topic=topic)}").raise_for_status()

        return [min(cost(service, partial(show, path), wait=0) for _ in range(3)) for path in PAGES.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--earlier", help="the `classmark` of a release that wrote format 3, to compare with")
    earlier, draw = parser.parse_args().earlier, random.Random(0)
    true = [tuple(FIRST_ID + topic for topic in own.topics) for own in corpora.load("tib", test=None).train]
    predicted = [tuple({draw.choice([topic, draw.choice(true)[0]]) for topic in own}) for own in true]
    evaluation = evaluate(true, predicted)
    stored = evaluation.as_json() | {"cells": [[*cell, count] for cell, count in evaluation.cells.items()]}
    columns = {"Now": measure(None, stored), **({"Earlier": measure(earlier, stored)} if earlier else {})}
    rows = ([name, *(f"{value:.2f}" for value in own)] for name, *own in zip(PAGES, *columns.values(), strict=True))
    print_table(f"{len(evaluation.topics):,} topics, CPU seconds a page", ["", *columns], rows)


if __name__ == "__main__":
    main()
