"""One running library of catalogue records, grown and measured in stages. It is kept in the folder that is named.

    python -m benchmarks.scale FOLDER grow pages import correct beside idle --size 100000
    python -m benchmarks.scale FOLDER grow pages import correct beside idle --size 1000000

The records are recombined from tib, and have its 100,000 concepts, Dewey classes and types as three schemes. A tenth
is restricted, and a twentieth comes without labels. The models learn from the first 20,000, until `train` is run.
"""

import argparse
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from benchmarks.scale import growing, pages, work
from benchmarks.scale.documents import Recombined
from benchmarks.scale.library import SCHEMES, Figure, Library
from benchmarks.tables import print_table
from library.site import startup

records = cache(Recombined)
STAGES: dict[str, Callable[[Library, argparse.Namespace], Iterable[Figure]]] = {
    "grow": lambda library, asked: growing.grow(library, records(), asked.size, asked.keywords_every),
    "pages": lambda library, asked: pages.page_times(library, asked.requests, asked.only, asked.seed),
    "import": lambda library, asked: work.importing(library, records(), asked.keywords_every),
    "correct": lambda library, _asked: work.correcting(library),
    "beside": lambda library, _asked: work.beside(library, records()),
    "idle": lambda library, _asked: work.resting(library),
    "train": lambda library, asked: work.training(library, asked.scheme),
    "crowd": lambda library, _asked: pages.crowd(library, [one["abstract"] for one in records().take(0, 200)]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folder", type=lambda name: Path(name).resolve())
    add("stages", nargs="+", choices=STAGES)
    add("--size", type=int, default=100_000, help="to grow to")
    add("--keywords-every", type=int, default=1, metavar="N", help="find each Nth record's keywords; others borrow")
    add("--requests", type=int, default=20, help="for each kind of page")
    add("--only", default="", metavar="PATTERN", help="the pages whose names match")
    add("--seed", type=int, default=0, help="by which queries, records and topics are drawn")
    add("--scheme", choices=SCHEMES, default="main", help="to train")
    asked = parser.parse_args()
    startup.set_up_django()

    with Library(asked.folder) as library:
        with library.measuring() as start:
            library.wait_until_quiet()
        print(f"It came to rest {start.seconds:.0f} s after it started, having used {start.cpu:.0f} CPU seconds.")
        for stage in asked.stages:
            rows = [(name, f"{value:,.{int(value < 20)}f}") for name, value in STAGES[stage](library, asked)]
            title = f"{stage}, with {library.size():,} documents. The machine's load: {os.getloadavg()[1]:.1f}"
            print_table(title, ["Measure", "Value"], rows)


if __name__ == "__main__":
    main()
