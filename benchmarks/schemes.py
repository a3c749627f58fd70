"""The corpus tib with subjects, Dewey classes and types as three schemes, from import to a MARC export.

    python -m benchmarks.schemes [--every N] [--no-training]

Everything goes through the commands, with no MARC option. The training part comes with its labels and the test part
without. pymarc reads the export. It fails unless every label stands in its scheme's field, and the export comes back
as duplicates.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
import pymarc

from benchmarks import corpora
from benchmarks.served import write_records
from benchmarks.tables import percent, print_table
from tests.service import Service

# By slug: the field that its topics must stand in, with its $2, and the subfield that identifies a topic.
FIELDS = {"main": ("650", "gnd", "0"), "ddc": ("082", None, "a"), "type": ("655", None, "a")}

Labels = dict[str, list[str]]


def labels_of(record: dict[str, Any]) -> Labels:
    classes = {found[0] for number in record.get("ddc", ()) if (found := re.match(r"\d{3}", number))}
    return {"main": record["topics"], "ddc": sorted(classes), "type": [record["type"]] if record.get("type") else []}


def entry_of(record: dict[str, Any], labels: Labels | None = None) -> dict[str, Any]:
    entry = {"id": record["id"], "title": record["title"], "abstract": record["text"], "language": record["language"]}
    if labels:
        entry |= {"topics": labels["main"], "schemes": {slug: labels[slug] for slug in ("ddc", "type")}}
    return entry


def write_vocabularies(folder: Path, source: dict[str, Labels], *, whole: bool) -> dict[str, Path]:
    """A quick run loads only the subjects that its records have."""
    used = {slug: {topic for labels in source.values() for topic in labels[slug]} for slug in FIELDS}
    subjects = (corpora.FOLDER / "tib" / "vocabulary.tsv").read_text().splitlines()
    lines = {
        "main": [line for line in subjects if whole or line.partition("\t")[0].strip("<>") in used["main"]],
        "ddc": [f"<urn:example:class:{number}>\tClass {number}\t{number}" for number in sorted(used["ddc"])],
        "type": [f"<urn:example:kind:{name}>\t{name}" for name in sorted(used["type"])],
    }
    paths = {slug: folder / f"{slug}.tsv" for slug in FIELDS}
    for slug, path in paths.items():
        path.write_text("\n".join(lines[slug]) + "\n")
    return paths


def count_fields(export: Path, source: dict[str, Labels], labelled: set[str]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {slug: Counter() for slug in FIELDS}

    def count(marc: pymarc.Record) -> None:
        key = marc["001"].data or ""
        machine_made = {note["8"] for note in marc.get_fields("883") if note.indicator1 == "0"}
        for slug, (tag, code, subfield) in FIELDS.items():
            fields, right = marc.get_fields(tag), set(source[key][slug])
            guessed = {field[subfield] for field in fields if field.get("8") in machine_made}
            given = [field[subfield] for field in fields if field.get("8") not in machine_made]
            is_faithful = sorted(given) == sorted(right if key in labelled else ())
            counts[slug].update(
                records=1,
                source=len(right) * (key in labelled),
                given=len(given),
                differing=int(not is_faithful or any(field.get("2") != code for field in fields)),
                guessed=int(bool(guessed)),
                checked=int(bool(guessed and right)),
                right=int(bool(guessed) and guessed == right),
            )

    pymarc.map_xml(count, str(export))
    return counts


def steps(folder: Path, source: dict[str, Labels], arguments: argparse.Namespace) -> Iterator[tuple[Any, ...]]:
    """Each step's name and command."""
    for slug, path in write_vocabularies(folder, source, whole=arguments.every == 1).items():
        yield f"Load {slug}", "import_topics", path, "--scheme", slug, "--language", "en"
    yield "Import the labelled records", "import_documents", folder / "train.jsonl"
    for slug in () if arguments.no_training else FIELDS:
        yield f"Train {slug}", "train", "--scheme", slug
    yield "Import and file the others", "import_documents", folder / "test.jsonl"
    yield "Export MARCXML", "export_documents", folder / "export.xml"
    yield "Import the export", "import_documents", folder / "export.xml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only each Nth record")
    parser.add_argument("--no-training", action="store_true", help="only carry the labels through")
    arguments = parser.parse_args()
    train, test = (corpora.records("tib", part, arguments.every) for part in ("train", "test"))
    source = {record["id"]: labels_of(record) for record in train + test}
    replies = []

    with TemporaryDirectory() as name, closing(Service()) as library:  # never started: each command works by itself
        folder = Path(name)
        write_records(folder / "train.jsonl", (entry_of(record, source[record["id"]]) for record in train))
        write_records(folder / "test.jsonl", map(entry_of, test))

        def timed(step: str, *command: object) -> tuple[str, str]:
            start = time.perf_counter()
            replies.append(orjson.loads(library.run(*command, "--json").stdout))
            return step, f"{time.perf_counter() - start:.1f}"

        library.run("migrate")
        title = f"{len(train):,} records with labels and {len(test):,} without"
        print_table(title, ["Step", "Seconds"], (timed(*step) for step in steps(folder, source, arguments)))
        counts = count_fields(folder / "export.xml", source, {record["id"] for record in train})

    columns = ["Scheme", "Field", "Labels in the source", "In the export", "Records that differ"]
    rows = [
        (
            slug,
            FIELDS[slug][0],
            *(f"{found[name]:,}" for name in ("source", "given", "differing", "guessed")),
            percent(found["right"] / found["checked"] if found["checked"] else None),
        )
        for slug, found in counts.items()
    ]
    print_table("The export", [*columns, "Filed by a model (883)", "Of those right, %"], rows)
    duplicates = replies[-1]["duplicates"]
    print(f"\n{duplicates:,} of {len(source):,} records came back as duplicates.")
    if duplicates != len(source) or any(one["differing"] or one["records"] != len(source) for one in counts.values()):
        raise SystemExit("The export is not true to the source.")


if __name__ == "__main__":
    main()
