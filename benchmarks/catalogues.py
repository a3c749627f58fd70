"""The rate of each catalogue and vocabulary reader and writer, beside the bare library for its format.

    python -m benchmarks.catalogues [--records 100000]

The records are the demo collection's, repeated under new ids, and catalogued with twenty MARC fields each.
"""

import argparse
import io
import tempfile
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path

import pymarc
import rdflib
from lxml import etree
from pymarc.marc8_mapping import CODESETS

import library
from library.formats import vocabularies
from library.formats.record import Record, Subject
from library.formats.records import WRITERS, read_rows
from library.formats.records.marc import kept
from library.formats.records.marc.outgoing import marc_of

DEMO = Path(library.__file__).parent / "demo"
GUESS = Subject("A model's topic", "http://example.org/topic/0")
LOCAL_TAGS = ("035", "040", "042", "050", "082", "250", "300", "336", "337", "338", "500", "504", "906", "952")

Work = Callable[[], int]  # returns how many records it handled


def catalogued() -> list[Record]:
    records = []
    for path in sorted(DEMO.glob("*.jsonl")):
        for row in read_rows(path, path.name):
            assert row.record
            marc = marc_of(replace(row.record, abstract=row.record.text, authors=["Example, A."]))
            for tag in LOCAL_TAGS:
                subfields = [pymarc.Subfield("a", f"Local note {tag}"), pymarc.Subfield("b", "Stacks")]
                marc.add_ordered_field(kept.data_field(tag, "", subfields))
            records.append(replace(row.record, abstract=row.record.text, marc=kept.dumps(marc)))
    return records


def enriched(records: list[Record], count: int) -> Iterator[Record]:
    for number, record in enumerate(islice(cycle(records), count)):
        marc = record.marc.replace(record.id or "", str(number), 1)
        yield replace(record, id=str(number), marc=marc, topics=[GUESS], label_source="model")


def in_marc8(record: Record) -> bytes:
    """pymarc reads MARC-8 but does not write it. Its Latin set holds all Turkish and Vietnamese letters."""
    latin = {chr(point): byte for byte, (point, _combining) in CODESETS[0x45].items()}

    def encode(text: str) -> str:
        letters: list[str] = []
        for letter in text:
            whole = letter.isascii() or letter in latin
            parts = letter if whole else unicodedata.normalize("NFD", letter)
            if "\u031b" in parts:  # the horn of ơ and ư is part of the letter
                parts = unicodedata.normalize("NFC", parts[0] + "\u031b") + parts[1:].replace("\u031b", "")
            letters += [part if part.isascii() else chr(latin[part]) for part in parts[1:] + parts[0]]
        return "".join(letters)

    marc = marc_of(record)
    for field in marc.fields:
        field.subfields = [pymarc.Subfield(code, encode(value)) for code, value in field.subfields]
    marc.to_unicode, marc.leader.coding_scheme = False, " "
    return marc.as_marc()


def save(path: Path, chunks: Iterable[bytes], count: int) -> int:
    with path.open("wb") as file:
        file.writelines(chunks)
    return count


def read(path: Path) -> int:
    return sum(row.record is not None for row in read_rows(path, path.name))


def pymarc_reads(path: Path) -> int:
    with path.open("rb") as file:
        if path.suffix == ".mrc":
            return sum(record is not None for record in pymarc.MARCReader(file))
        seen: list[None] = []
        pymarc.map_xml(lambda _record: seen.append(None), file)
        return len(seen)


def lxml_reads(path: Path) -> int:
    return sum(element.clear() is None for _, element in etree.iterparse(path, tag="{*}record"))


def catalogue_cases(folder: Path, count: int) -> Iterator[tuple[str, Work, str, Work | None]]:
    records = catalogued()
    parsed = [marc_of(record) for record in enriched(records, len(records))]

    def write(key: str, path: Path) -> int:
        return save(path, WRITERS[key].write(enriched(records, count)), count)

    def pymarc_writes(serialise: Callable[[pymarc.Record], bytes]) -> int:
        return save(folder / "bare", map(serialise, islice(cycle(parsed), count)), count)

    for key, serialise in (("marc21", pymarc.Record.as_marc), ("marcxml", pymarc.record_to_xml), ("dc", None)):
        path, label = folder / f"catalogue{WRITERS[key].ending}", WRITERS[key].label
        bare = partial(pymarc_writes, serialise) if serialise else None
        yield f"Write {label}", partial(write, key, path), "pymarc", bare
        peer, reads = ("pymarc", pymarc_reads) if serialise else ("lxml", lxml_reads)
        yield f"Read {label}", partial(read, path), peer, partial(reads, path)

    path = folder / "marc8.mrc"
    save(path, islice(cycle(map(in_marc8, records)), count), count)
    yield "Read MARC 21 in MARC-8", partial(read, path), "pymarc", partial(pymarc_reads, path)
    path = folder / "corpus.tsv"
    save(path, (f"{record.text}\t<{GUESS.uri}>\n".encode() for record in islice(cycle(records), count)), count)
    yield "Read an Annif TSV corpus", partial(read, path), "", None


def vocabulary_cases(count: int) -> Iterator[tuple[str, Work, str, Work | None]]:
    concepts = [
        vocabularies.Concept(
            f"http://example.org/topic/{number}",
            {"en": f"Topic {number}", "tr": f"Başlık {number}", "vi": f"Chủ đề {number}"},
            {"en": [f"Subject {number}"]},
            str(number),
            [f"http://example.org/topic/{number // 10}"] if number else [],
        )
        for number in range(count)
    ]
    files = {
        ".tsv": "".join(f"<{one.uri}>\t{one.names['tr']}\t{one.notation}\n" for one in concepts).encode(),
        ".csv": b"uri,notation,label_en,label_tr,label_vi\n"
        + "".join(f"{one.uri},{one.notation},{','.join(one.names.values())}\n" for one in concepts).encode(),
    }

    def write(key: str, ending: str) -> int:
        files[ending] = vocabularies.WRITERS[key].write(concepts)
        return count

    def read_concepts(ending: str) -> int:
        return len(vocabularies.read_vocabulary(io.BytesIO(files[ending]), ending).concepts)

    def rdflib_reads(ending: str, syntax: str) -> int:
        graph = rdflib.Graph().parse(data=files[ending], format=syntax)
        return len(list(graph.subjects(rdflib.RDF.type, rdflib.SKOS.Concept)))

    for key, syntax in (("turtle", "turtle"), ("rdfxml", "xml")):
        label, ending = vocabularies.WRITERS[key].label, vocabularies.WRITERS[key].endings[0]
        yield f"Write {label}", partial(write, key, ending), "", None
        yield f"Read {label}", partial(read_concepts, ending), "rdflib", partial(rdflib_reads, ending, syntax)
    for ending in (".tsv", ".csv"):
        yield f"Read an Annif {ending[1:].upper()} vocabulary", partial(read_concepts, ending), "", None


def rate(work: Work, count: int) -> float:
    started = time.process_time()
    if (handled := work()) != count:
        raise SystemExit(f"{handled:,} records were handled, not {count:,}.")
    return count / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    count = parser.parse_args().records
    print(f"| {count:,} records or concepts | A CPU second | Bare library | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, work, peer, bare in chain(catalogue_cases(Path(folder), count), vocabulary_cases(count)):
            ours, theirs = rate(work, count), rate(bare, count) if bare else None
            beside = f"{peer} {theirs:,.0f} | {ours / theirs:.2f}" if theirs else " | "
            print(f"| {name} | {ours:,.0f} | {beside} |", flush=True)


if __name__ == "__main__":
    main()
