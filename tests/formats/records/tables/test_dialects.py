from library.formats.record import Subject
from tests.importing import table


def names(record):
    return [topic.name for topic in record.topics]


DSPACE = [
    *("id", "dc.title[en_US]", "dc.title[tr_TR]", "dc.title.alternative[en]", "dc.contributor.author"),
    *("dc.contributor.author[]", "dc.contributor.advisor", "dc.date.issued", "dc.date.issued[]", "dc.language.iso"),
    *("dc.subject[en_US]", "dc.subject[tr_TR]", "dc.subject.lcsh", "dc.subject.ddc", "dc.type[en_US]"),
]


def test_dspaces_columns_of_one_field_are_read_together(records_of):
    both = ["+", "Barley", "Arpa", "Barley crops", "", "Örnek, Can::3f2a::600", "Ak, Su||Er, Al", "", "2013", "tr"]
    english = ["+", "Light", "", "", "Doe, J.||Roe, S.", "", "", "2011", "", "other"]
    first, second = records_of(
        "a.csv",
        table(
            DSPACE,
            [*both, "Farming", "Tarım", "", "630", "masterThesis"],
            [*english, "Physics::a:1::600", "", "Optics"],
        ),
    )
    assert (first.id, first.title, first.authors, first.date) == (None, "Arpa", ["Örnek, Can"], "2013")
    assert [title["text"] for title in first.other_titles] == ["Barley", "Barley crops"]
    assert first.contributors == [{"name": "Ak, Su", "role": "adviser"}, {"name": "Er, Al", "role": "adviser"}]
    assert (names(first), first.author_keywords, first.type) == (["Tarım"], ["Farming"], "master's thesis")
    assert first.metadata == {"dc.subject.ddc": "630"}
    assert (second.title, second.language, second.authors) == ("Light", "", ["Doe, J.", "Roe, S."])
    assert names(second) == ["Physics", "Optics"]


def test_a_librarians_mapping_comes_before_a_dialect(records_of):
    rows = table(["dc.title[en]", "dc.title[tr]", "dc.subject", "shelf"], ["Barley", "Arpa", "Tarım", "A1"])
    [record] = records_of("a.csv", rows, columns={"dc.title[en]": "ignore", "shelf": "topics"})
    assert (record.title, record.other_titles, names(record)) == ("Arpa", [], ["A1"])
    assert record.metadata == {"dc.subject": "Tarım"}


def test_zoteros_list(records_of):
    headings = ["Key", "Item Type", "Publication Year", "Title", "ISBN", "Abstract Note", "Date", "Language"]
    headings += ["Manual Tags", "Automatic Tags", "Editor", "Type"]
    row = ["ZK1", "bookSection", "2011", "Oats", "0-306-40615-2 978-0-306-40615-7", "They grow.", "", "Elvish tongue"]
    [record] = records_of("a.csv", table(headings, [*row, "Crops, wet; Soil", "oat", "Doe, J.", "Essay"]))
    assert (record.id, record.source, record.type, record.date) == ("ZK1", "zotero", "chapter", "2011")
    assert (names(record), record.author_keywords, record.abstract) == (["Crops, wet", "Soil"], ["oat"], "They grow.")
    assert record.identifiers == ["0-306-40615-2", "978-0-306-40615-7"]
    assert (record.contributors, record.metadata) == ([{"name": "Doe, J.", "role": "editor"}], {"Type": "Essay"})


def test_goodreads_list(records_of):
    headings = ["Book Id", "Title", "Author", "Additional Authors", "ISBN", "ISBN13", "Year Published", "Bookshelves"]
    row = ["77", "Sky", "Jane Doe", "Sam Roe, Al Er", '="0306406152"', '=""', "1999", "to-read, stars"]
    [record] = records_of("a.csv", table(headings, row))
    assert (record.id, record.identifiers, record.date, names(record)) == ("77", ["0306406152"], "1999", ["stars"])
    assert record.authors == ["Jane Doe", "Sam Roe", "Al Er"]


def test_calibres_list(records_of):
    headings = ["author_sort", "authors", "comments", "identifiers", "languages", "pubdate", "tags", "title"]
    row = ["", "Jane Doe & Sam Roe", "<div><p>One &amp; two.</p><p>Three.</p></div>", "isbn:9780306406157,google:x"]
    dated, undated = records_of(
        "a.csv",
        table(
            headings,
            [*row, "tur, eng", "2015-03-02T00:00:00+03:00", "Fiction, Sea", "Deniz"],
            [*row, "", "0101-01-01T00:00:00+00:00", "", "Sky"],
        ),
    )
    assert (dated.authors, dated.abstract) == (["Jane Doe", "Sam Roe"], "One & two.\n\nThree.")
    assert (dated.identifiers, dated.language, dated.date) == (["9780306406157", "google:x"], "tr", "2015-03-02")
    assert (names(dated), undated.date, undated.warnings) == (["Fiction", "Sea"], "", [])


def test_a_list_that_only_resembles_calibres_keeps_its_own_columns(records_of):
    headings = ["title", "authors", "pubdate", "abstract", "comments"]
    [record] = records_of("a.csv", table(headings, ["A", "Doe, J.; Roe, S.", "2011", "It grows.", "Torn"]))
    assert (record.authors, record.date, record.abstract) == (["Doe, J.", "Roe, S."], "2011", "It grows.")
    assert record.metadata == {"comments": "Torn"}


def test_web_of_sciences_table(records_of):
    rows = [
        "PT\tAU\tAF\tTI\tDE\tID\tWC\tPY\tUT",
        'J\tDoe, J\tDoe, Jane\t"Dry" wheat\tdrought; yield\tSOIL\tAgronomy; Physics, Applied\t2011\tWOS:1\t',
        "J\tRoe, S\t\tComets\tAstronomy\tSOIL\t\t2012\tWOS:2\t",
    ]
    first, second = records_of("savedrecs.txt", "\r\n".join(rows).encode("utf-16"))
    assert (first.id, first.title, first.authors, first.type) == ("WOS:1", '"Dry" wheat', ["Doe, Jane"], "article")
    assert (names(first), first.author_keywords) == (["Agronomy", "Physics, Applied"], ["drought", "yield"])
    assert (second.authors, names(second), second.author_keywords) == (["Roe, S"], ["Astronomy"], [])


def test_annifs_csv_corpus(records_of):
    [record] = records_of(
        "a.csv", table(["document_id", "text", "subject_uris"], ["d", "Dust", "<urn:a> http://b/c;d"])
    )
    assert (record.id, record.topics) == ("d", [Subject("urn:a", "urn:a"), Subject("http://b/c;d", "http://b/c;d")])
