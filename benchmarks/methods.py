"""Time and memory of each published method, at one size and at ten times that size.

python -m benchmarks.methods [METHOD...] [--size 1000]

Each document joins halves of two reuters-r8 stories on one topic. Every run has a process of its own.
"""

import argparse
import os
import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

from benchmarks.large_training import recombined
from benchmarks.tables import print_table
from classifier.methods import DEFAULT_METHOD, METHODS, method_class
from classifier.training.trainer import train

PUBLISHED = [name for name in METHODS if name != DEFAULT_METHOD]
# Far fewer than by default. Every epoch costs the same, so more would only multiply the time.
EPOCHS = {"epochs": 3, "cnn_epochs": 1}
FOLDS = 3  # as in a large library, so that both sizes do the same work a document
CLASSIFIED = 1000


class Cost(NamedTuple):
    training: float  # CPU seconds
    rate: float  # documents classified a CPU second
    megabytes: float


def measure(name: str, documents: int) -> Cost:
    examples = recombined(CLASSIFIED + documents, 8, "reuters-r8")
    options = {option: count for option, count in EPOCHS.items() if option in method_class(name).defaults}
    started = _cpu_seconds()
    model = train(examples[CLASSIFIED:], "en", name, options, folds=FOLDS)
    trained = _cpu_seconds()
    model.predict([example.text for example in examples[:CLASSIFIED]])
    rate = CLASSIFIED / (_cpu_seconds() - trained)
    return Cost(trained - started, rate, sum(usage.ru_maxrss for usage in _usages()) * 1024 / 1e6)


def _usages() -> list[resource.struct_rusage]:
    """The CNN is trained by a child process."""
    return [resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)]


def _cpu_seconds() -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in _usages())


def row(name: str, size: int) -> list[str]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = pool.map(measure, [name, name], [size, 10 * size])
    cells = [f"`{name}`"]
    for one, other, form in zip(small, large, (",.1f", ",.0f", ",.0f"), strict=True):
        cells += [f"{one:{form}} → {other:{form}}", f"{other / one:.1f}"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="*", help=f"any of {', '.join(METHODS)}; the published ones by default")
    parser.add_argument("--size", type=int, default=1000, help="training documents in the smaller run")
    arguments = parser.parse_args()
    if unknown := set(arguments.methods) - METHODS.keys():
        parser.error(f"there is no method {', '.join(sorted(unknown))}")
    # Idle threads of a linear algebra library would count as CPU time.
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    print_table(
        f"Training on {arguments.size:,} → {10 * arguments.size:,} documents, with {FOLDS} folds and calibration",
        ["Method", "Training, CPU seconds", "Ratio", "Classified a CPU second", "Ratio", "Peak MB", "Ratio"],
        (row(name, arguments.size) for name in arguments.methods or PUBLISHED),
    )


if __name__ == "__main__":
    main()
