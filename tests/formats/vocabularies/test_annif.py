import io

import pytest

from library.formats.record import FormatError
from library.formats.vocabularies import Concept, read_vocabulary

CSV = 'uri,notation,label_en,label_tr\nhttp://x.org/a,010,"Light, visible",Işık\nhttp://x.org/b,,Rice,\n'


def read(text, name, encoding="utf-8"):
    return read_vocabulary(io.BytesIO(text.encode(encoding)), name)


def test_a_tsv_line_is_a_uri_a_name_and_perhaps_a_notation():
    assert read(
        '<http://x.org/a>\t"Red" dwarfs\t523\n\n<http://x.org/b>\tlúa\n<http://x.org/c>\t\n', "v.tsv"
    ).concepts == [
        Concept("http://x.org/a", {"": '"Red" dwarfs'}, notation="523"),
        Concept("http://x.org/b", {"": "lúa"}),
        Concept("http://x.org/c", deprecated=True),
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CSV, "utf-8"),
        (CSV.replace(",", ";").replace("Light; ", "Light, ").replace("\n", "\r\n"), "utf-8-sig"),
        (
            "Our subjects\n\n" + CSV.replace("uri,", "URI, ").replace("label_tr", "Label_TR") + ",,,\n",
            "utf-16",
        ),
    ],
)
def test_a_csv_gives_names_in_each_language_however_it_was_saved(text, encoding):
    assert read(text, "v.csv", encoding).concepts == [
        Concept("http://x.org/a", {"en": "Light, visible", "tr": "Işık"}, notation="010"),
        Concept("http://x.org/b", {"en": "Rice"}),
    ]


def test_a_bad_line_fails_alone():
    vocabulary = read(CSV + "no uri,,A,\nhttp://x.org/c,,Light, visible,Işık\n", "v.csv")
    assert (len(vocabulary.concepts), [error.row for error in vocabulary.errors]) == (2, [4, 5])


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("title,text\nA,B\n", "v.csv", "not one of Annif's"),
        ("uri,name\nhttp://x.org/a,A\n", "v.csv", "label_en"),
        (CSV + 'http://x.org/c,,"open\n', "v.csv", "line 4"),
        (CSV, "v.pdf", "ending"),
    ],
)
def test_another_file_is_refused_with_what_is_needed(text, name, cause):
    with pytest.raises(FormatError, match=cause):
        read(text, name)
