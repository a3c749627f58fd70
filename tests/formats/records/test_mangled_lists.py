"""Whatever has happened to a list, reading it gives records that can be stored and exported, or causes."""

import json
import random

import orjson
import pytest

from library.formats.records.values.fields import mapping_from
from tests.formats.records.catalogues import written
from tests.formats.records.marc.test_marc_forms import THESIS
from tests.formats.records.references.test_references import BIBTEX, RIS
from tests.formats.records.tables.test_dialects import DSPACE
from tests.importing import table

CSL = {"title": "A", "author": [{"family": "B"}], "issued": {"date-parts": [[2011, 4]]}, "editor": [{"literal": "C"}]}
LISTS = {
    "a.ris": RIS,
    "a.bib": BIBTEX,
    "a.mrk": str(THESIS),
    "marc.json": THESIS.as_json(),
    "csl.json": json.dumps([CSL]),
    "wos.txt": "FN A\nVR 1.0\nPT J\nAU Doe, J\n   Roe, S\nTI Wheat\nDE a; b\nPY 2011\nUT W:1\nER\n",
    "dspace.csv": table(DSPACE, ["1", *["A||B::c::1"] * 6, "1.998", "2011||2012", "tr", *["D"] * 5]).decode(),
    "calibre.csv": "title,authors,pubdate,comments,isbn\nA,B & C,1998.0,<p>D</p>,306406152\n",
    "a.xls": "<table><tr><th>Konu<th>Başlık<tr><td rowspan=2>A<td>B<br>C<tr><td colspan=2>D</table>",
}
PIECES = [*'{}[]()"\\$@#=,;:|/<>\n\0 0', "\n   ", "||", "\\frac", "\\h", "{acute}", "&#x0000;", "<!--", "null", "\x0b"]


@pytest.mark.parametrize("name", LISTS)
def test_a_mangled_list_never_crashes_its_reader(rows_of, name):
    chance = random.Random(name)
    for _ in range(40):
        text = LISTS[name]
        for _ in range(chance.randint(1, 4)):
            place = chance.randrange(len(text))
            text = text[:place] + chance.choice(PIECES) + text[place + chance.choice([0, 1, 5]) :]
        rows = rows_of(name, text)
        assert all(row.record or row.error for row in rows)
        records = [row.record for row in rows if row.record]
        assert not any(b"\\u0000" in orjson.dumps(mapping_from(record)) for record in records)
        assert written("marcxml", records).endswith(b"</collection>\n")
