"""Near-duplicates through the real service, in a throwaway library: what is found, and at what cost.

It stores a corpus's training part, and then edited copies of its articles. The corpora hold real repeats but no list of
them, so a flag that joins two topics is only a sign of a false one.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator

from benchmarks import corpora
from library.site import startup

CORPORA = ("ttc3600", "vntc10", "reuters-r8")
COPIES = 100  # of each kind of edit
chance = random.Random(0)


def changed(share: float) -> Callable[[list[str]], list[str]]:
    def edit(words: list[str]) -> list[str]:
        places = set(chance.sample(range(len(words)), round(share * len(words))))
        return [f"x{chance.randrange(10**6)}" if place in places else word for place, word in enumerate(words)]

    return edit


EDITS = {
    "2% of words changed": changed(0.02),
    "5% changed": changed(0.05),
    "10% changed": changed(0.1),
    "Last fifth cut": lambda words: words[: len(words) * 4 // 5],
}


def add(texts: list[str]) -> tuple[list[int], float]:
    """Store texts and flag them. Returns their ids and the seconds that the flagging took."""
    from library.formats.record import Record
    from library.services.documents import near_duplicates
    from library.services.intake import admitting

    ids = []
    for start in range(0, len(texts), 1000):
        records = [Record(id=str(chance.random()), text=text) for text in texts[start : start + 1000]]
        ids += [admission.document_id or 0 for admission in admitting.admit(records, admitting.Terms())]
    near_duplicates.look_again(ids)
    started = time.perf_counter()
    while near_duplicates.flag_next_batch():
        pass
    return ids, time.perf_counter() - started


def flags(ids: list[int]) -> list[int]:
    from library.models import Document

    found = dict(Document.objects.filter(pk__in=ids).values_list("id", "similar_to"))
    return [found[key] for key in ids]


def accuracy(size: int) -> Iterator[str]:
    yield f"| Corpus | Documents | Flagged as it is | Of those, other topic | {' | '.join(EDITS)} |"
    yield "|---|" + "--:|" * (3 + len(EDITS))
    for name in CORPORA:
        records = [record for record in corpora.records(name, "train") if record["text"].strip()]
        records = chance.sample(records, min(size, len(records)))
        ids, _ = add([record["text"] for record in records])
        topics = {key: record["topics"] for key, record in zip(ids, records, strict=True)}
        pairs = [(key, earlier) for key, earlier in zip(ids, flags(ids), strict=True) if earlier]
        crossed = sum(topics[key] != topics[earlier] for key, earlier in pairs)
        articles = iter(words for record in records if len(words := record["text"].split()) >= 50)
        found = []
        for edit in EDITS.values():
            copies, _ = add([" ".join(edit(next(articles))) for _ in range(COPIES)])
            found.append(f"{sum(map(bool, flags(copies))) / COPIES:.0%}")
        yield f"| {name} | {len(ids):,} | {len(pairs)} | {crossed} | {' | '.join(found)} |"


def cost(size: int) -> Iterator[str]:
    def words(count: int) -> str:
        return " ".join(str(chance.randrange(10**6)) for _ in range(count))

    same, boilerplate = words(300), words(200)
    kinds = {
        "All different": lambda: words(300),
        "Two thirds boilerplate": lambda: f"{boilerplate} {words(100)}",
        "All alike": lambda: f"{same} {words(3)}",
    }
    yield f"| {size:,} documents | Flagged | First tenth, ms each | Last tenth, ms each | Last to first |"
    yield "|---|--:|--:|--:|--:|"
    for kind, make in kinds.items():
        tenths = [add([make() for _ in range(size // 10)]) for _ in range(10)]
        flagged = sum(sum(map(bool, flags(ids))) for ids, _ in tenths)
        first, last = (1000 * seconds / len(ids) for ids, seconds in (tenths[0], tenths[-1]))
        yield f"| {kind} | {flagged:,} | {first:.2f} | {last:.2f} | {last / first:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=30_000, help="documents of each kind, and at most of a corpus")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # noqa: PTH101 - under root, the database runs as another user
        os.environ["CLASSMARK_HOME"] = f"{folder}/home"
        for setting in ("DATABASE_URL", "CELERY_BROKER_URL"):
            os.environ.pop(setting, None)
        startup.start()
        try:
            print(*accuracy(size), "", *cost(size), sep="\n")
        finally:
            startup.close_library()


if __name__ == "__main__":
    main()
