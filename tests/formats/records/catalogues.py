"""Making and reading small catalogue files. MARC is made and checked by pymarc, not by our own code."""

import io

import pymarc

from library.formats.records import WRITERS, ReadOptions, read_rows
from library.formats.scheme_mapping import SchemeMapping


def field(line):
    """A field from MARCMaker's notation: "650 _0$aJazz." or "001 17"."""
    tag, content = line.split(" ", 1)
    if tag < "010":
        return pymarc.Field(tag, data=content)
    indicators, *parts = content.split("$")
    subfields = [pymarc.Subfield(part[0], part[1:]) for part in parts]
    return pymarc.Field(tag, pymarc.Indicators(*indicators.replace("_", " ")), subfields)


def marc(*lines, leader="00000nam a2200000 a 4500"):
    return pymarc.Record(fields=[field(line) for line in lines], leader=leader)


def raw_marc(title, coding=b" ", number=b"1"):
    """A record whose title is these very bytes, whatever its leader says."""
    data = marc("001 " + number.decode(), "245 00$a" + "~" * len(title)).as_marc()
    return data[:9] + coding + data[10:].replace(b"~" * len(title), title)


def lines_of(record):
    return [str(field)[1:].replace("  ", " ", 1) for field in record.fields]


def rows_in(folder, name, data, **options):
    path = folder / name
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_rows(path, name, ReadOptions(**options)))


def records_in(folder, name, data, **options):
    rows = rows_in(folder, name, data, **options)
    assert [row.error for row in rows if row.error] == []
    return [row.record for row in rows]


def written(format, records):
    return b"".join(WRITERS[format].write(records))


def as_pymarc_reads(format, data):
    return list(pymarc.MARCReader(data)) if format == "marc21" else pymarc.parse_xml_to_array(io.BytesIO(data))


def mapping(slug, tag="", source="", notations=(), uris=(), **more):
    return SchemeMapping(
        slug,
        tag,
        source,
        has_uri=set(uris).__contains__,
        first_notation=lambda numbers: next((number for number in numbers if number in notations), ""),
        **more,
    )


def names_by_scheme(record):
    labels = {"main": record.topics, **record.schemes}
    return {slug: [topic.name for topic in topics] for slug, topics in labels.items() if topics}
