"""Subjects from a thesaurus, and Dewey classes, beside Annif's Omikuji and MLLM. Each runs on one thread.

Every third of tib's test records is scored. Classmark's training includes its evaluation. MLLM learns from 3,000
records, and the mix of Annif's two methods is chosen on the test records, which favours Annif.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import astuple
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from benchmarks import corpora
from benchmarks.peers import indexers
from benchmarks.peers.in_process import ONE_THREAD, peers_python
from benchmarks.tables import percent, print_table
from classifier.evaluation.ranking import ranking_figures

ENTRANTS = {
    "tib": list(indexers.INDEXERS),
    "fao": list(indexers.INDEXERS),
    corpora.DEWEY: ["Classmark", "Annif Omikuji"],
}
MOST_TESTED = 3300  # a larger test part is thinned evenly, alike for all, since the peers are slow
MIXES = (0.2, 0.35, 0.5, 0.65, 0.8)  # Omikuji's share beside MLLM
Result = dict[str, Any]


def prepare(name: str, data: Path) -> list[list[str]]:
    """Write what the indexers read. Returns the test records' topics."""
    corpus, concepts = corpora.with_thesaurus(name)
    uris = [topic if "://" in topic else f"urn:class:{quote(topic)}" for topic in corpus.topics]
    test = corpus.test[:: -(-len(corpus.test) // MOST_TESTED)]
    for part, examples in (("train", corpus.train), ("test", test)):
        rows = [{"title": e.text.title, "text": e.text.body, "topics": [uris[t] for t in e.topics]} for e in examples]
        (data / f"{part}.json").write_bytes(orjson.dumps(rows))
    known = {"uris": uris, "concepts": list(map(astuple, concepts)), "subjects": name != corpora.DEWEY}
    (data / "concepts.json").write_bytes(orjson.dumps(known))
    lines = (f"<{uris[one.topic]}>\t{(one.names or [corpus.topics[one.topic]])[0]}\n" for one in concepts)
    (data / "vocabulary.tsv").write_text("".join(lines))
    for skos in (corpora.FOLDER / name).glob("*.rdf.gz"):
        (data / "vocabulary.rdf").write_bytes(gzip.decompress(skos.read_bytes()))
    return [[uris[topic] for topic in example.topics] for example in test]


def run(entrant: str, python: Path, data: Path) -> Result:
    folder = data / entrant
    folder.mkdir()
    program = [str(python), "-P"] if entrant.startswith("Annif") else [sys.executable, "-P"]
    command = [*program, indexers.__file__, entrant, data, folder]
    done = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True)
    if done.returncode:
        raise SystemExit(f"{entrant} failed:\n{done.stderr.decode()[-3000:]}")
    return orjson.loads((folder / "result.json").read_bytes())


def mixed(one: Result, other: Result, share: float) -> Result:
    """As Annif's `ensemble` does it: a weighted mean of the scores."""
    rankings = [
        (Counter({uri: share * score for uri, score in ours}) + Counter({uri: (1 - share) * s for uri, s in theirs}))
        for ours, theirs in zip(one["rankings"], other["rankings"], strict=True)
    ]
    return {
        "rankings": [ranking.most_common() for ranking in rankings],
        "train_cpu": one["train_cpu"] + other["train_cpu"],
        "rate": 1 / (1 / one["rate"] + 1 / other["rate"]),
        "peak_mb": max(one["peak_mb"], other["peak_mb"]),
    }


def figures(true: list[list[str]], result: Result) -> Any:
    ids: dict[str, int] = {}
    ranked = [[uri for uri, _ in ranking] for ranking in result["rankings"]]
    return ranking_figures(
        *([[ids.setdefault(uri, len(ids)) for uri in row] for row in rows] for rows in (true, ranked))
    )


def compare(name: str, python: Path, data: Path, peers: bool) -> None:
    true = prepare(name, data)
    results = {own: run(own, python, data) for own in ENTRANTS[name] if peers or not own.startswith("Annif")}
    if "Annif MLLM" in results:  # the mix is chosen on the test records, which favours Annif
        mixes = [mixed(results["Annif Omikuji"], results["Annif MLLM"], share) for share in MIXES]
        results["Annif, both"] = max(mixes, key=lambda result: figures(true, result).ndcg_at_10)
    ours, rows = results["Classmark"], []
    for entrant, result in results.items():
        found, seconds, rate = figures(true, result), result["train_cpu"], result["rate"]
        shares = map(percent, (found.precision_at_1, found.f1_at_5, found.ndcg_at_10))
        times = [f"{seconds:.1f} ({seconds / ours['train_cpu']:.1f} x)", f"{rate:,.1f} ({ours['rate'] / rate:.1f} x)"]
        rows.append([entrant, *shares, *times, f"{result['peak_mb']:,.0f}"])
    columns = ["Indexer", "First right", "F1@5", "nDCG@10", "Train, CPU s", "Documents a CPU s", "Peak MB"]
    print_table(f"{name}, {len(true):,} test records", columns, rows)
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(ENTRANTS))
    parser.add_argument("--alone", action="store_true", help="without Annif")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        python = Path(sys.executable) if arguments.alone else peers_python(Path(folder) / "environment")
        for name in arguments.corpora:
            (data := Path(folder) / name).mkdir()
            compare(name, python, data, not arguments.alone)


if __name__ == "__main__":
    main()
