"""Accuracy, time and memory of each contestant as a library, on one thread."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import orjson

from benchmarks.corpora import records
from benchmarks.peers import contestants
from classifier.evaluation.figures import evaluate

REQUIREMENTS = "annif[omikuji,fasttext]==1.5.0"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
# The slowest peers take minutes for every 10,000, so a larger test set is thinned evenly, alike for all.
MOST_TEST_DOCUMENTS = 10_100


@dataclass(frozen=True)
class Result:
    score: float  # micro-F1, which is accuracy where each document has one topic
    train_cpu: float
    train_wall: float
    cpu_rate: float
    wall_rate: float
    peak_mb: float
    folder: Path


def peers_python(folder: Path) -> Path:
    """An environment of the peers' own, since their pinned libraries are not ours."""
    python = folder / "bin" / "python"
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", python, REQUIREMENTS], check=True)
    return python


def run_corpus(corpus: str, names: list[str], python: Path, work: Path, every: int) -> dict[str, Result]:
    data = work / corpus
    data.mkdir()
    test = records(corpus, "test", every)
    test = test[:: -(-len(test) // MOST_TEST_DOCUMENTS)]
    (data / "train.json").write_bytes(orjson.dumps(records(corpus, "train", every)))
    (data / "test.json").write_bytes(orjson.dumps(test))
    results = {}
    for name in names:
        if name == "Annif svc" and contestants.is_multi_topic(test):
            continue  # it learns one topic a document
        folder = data / name
        folder.mkdir()
        program = [sys.executable, "-m", contestants.__name__]
        if name.startswith(("Annif", "fastText")):
            program = [str(python), "-P", contestants.__file__]
        done = subprocess.run([*program, name, data, folder], env=os.environ | ONE_THREAD, capture_output=True)
        if done.returncode:
            raise SystemExit(f"{name} failed on {corpus}:\n{done.stderr.decode()[-3000:]}")
        measured = orjson.loads((folder / "result.json").read_bytes())
        ids: dict[str, int] = {}
        true, predicted = (
            [tuple(ids.setdefault(topic, len(ids)) for topic in topics) for topics in rows]
            for rows in ([record["topics"] for record in test], measured["predicted"])
        )
        results[name] = Result(
            evaluate(true, predicted).micro_f1,
            measured["train_cpu"],
            measured["train_wall"],
            len(test) / measured["classify_cpu"],
            len(test) / measured["classify_wall"],
            measured["peak_mb"],
            folder,
        )
    return results


HEADER = """\
| Corpus | Contestant | Score | Train, CPU s (wall) | Classmark trains | Documents a CPU second (wall) \
| Classmark classifies | Peak MB |
|---|---|---|---|---|---|---|---|"""


def rows(corpus: str, results: dict[str, Result]) -> str:
    ours, lines = results["Classmark"], []
    for name, result in results.items():
        trains, classifies = result.train_cpu / ours.train_cpu, ours.cpu_rate / result.cpu_rate
        ratios = ("", "") if result is ours else (f"{trains:.1f} x", f"{classifies:.1f} x")
        lines.append(
            f"| {corpus} | {name} | {100 * result.score:.2f} | {result.train_cpu:.1f} ({result.train_wall:.1f}) "
            f"| {ratios[0]} | {result.cpu_rate:,.0f} ({result.wall_rate:,.0f}) | {ratios[1]} | {result.peak_mb:,.0f} |"
        )
    return "\n".join(lines)
