"""A library's whole way, through the running service: import, train by itself, import unlabelled, file.

python -m benchmarks.end_to_end [CORPUS...] [--every N]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import served
from benchmarks.corpora import records
from tests.service import Service

HEADER = """\
| Corpus | Test documents | Accuracy | Auto-archived | Their precision | Documents a second | One upload, s (first) |
|---|---|---|---|---|---|---|"""


def run(corpus: str, every: int, folder: Path) -> list[str]:
    training, test = records(corpus, "train", every), records(corpus, "test", every)
    # A source of their own, since a corpus may give a test text the id that it has in `train`.
    unlabelled = ({**record, "topics": [], "id": str(n), "id_source": "test"} for n, record in enumerate(test))
    with Service("--workers", "2") as service:
        # A document drawn for a spot check hides its suggestion, and every suggestion is scored here.
        service.patch("settings/", json={"spot_check_share": 0}).raise_for_status()
        served.timed_import(service, served.write_records(folder / "train.jsonl", training))
        served.wait_for_model(service, len(training))
        uploads = [
            served.timed_upload(service, f"{n}.txt", record["title"] + "\n" + record["text"])
            for n, record in enumerate(test[:10])
        ]
        rate = len(test) / served.timed_import(service, served.write_records(folder / "test.jsonl", unlabelled))
        filed = _suggestions(service)

    seen = {record["text"] for record in training} - {""}
    parts = {corpus: list(range(len(test)))}
    if len(unseen := [n for n, record in enumerate(test) if record["text"] not in seen]) < len(test):
        parts[f"{corpus}, texts not in `train`"] = unseen
    speed = f"{rate:,.0f} | {median(uploads):.2f} ({uploads[0]:.2f})"
    lines = []
    for name, places in parts.items():
        right = {n: set(filed[n]["suggestion"]["topics"]) == set(test[n]["topics"]) for n in places}
        archived = [right[n] for n in places if filed[n]["status"] == "archived"]
        lines.append(
            f"| {name} | {len(places):,} | {100 * sum(right.values()) / len(places):.2f} "
            f"| {len(archived) / len(places):.1%} | {sum(archived) / max(len(archived), 1):.2%} "
            f"| {'|' if lines else speed} |"
        )
    return lines


def _suggestions(service: Service) -> dict[int, dict[str, Any]]:
    documents, page = {}, 1
    while page:
        reply = service.get(f"documents/?source=test&page_size=1000&page={page}").json()
        documents |= {int(document["external_id"]): document for document in reply["results"]}
        page = page + 1 if reply["next"] else 0
    if any(document["label_source"] not in ("", "model") for document in documents.values()):
        raise SystemExit("A test document has a person's label, so this would not score the model.")
    return documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["ttc3600", "reuters-r8", "vntc10"])
    parser.add_argument("--every", type=int, default=1, help="take each Nth record, for a quick run")
    arguments = parser.parse_args()
    print(HEADER)
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as folder:
            print(*run(corpus, arguments.every, Path(folder)), sep="\n", flush=True)


if __name__ == "__main__":
    main()
