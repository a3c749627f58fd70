import pytest

from library.formats.documents import properties


@pytest.mark.parametrize(
    "title",
    [
        *(
            "Microsoft Word - tez son.doc",
            "untitled",
            "Untitled 1",
            "Document1",
            "Adsız",
            "BAŞLIKSIZ",
            "rapor.pdf",
        ),
        *("Tài liệu không có tiêu đề", "C:\\Users\\x", "IMG_2041", "(anonymous)", "---", "x" * 400),
    ],
    ids=lambda title: title[:20],
)
def test_a_programs_title_gives_way_to_the_next(title):
    assert properties.title([title, " A real\ntitle "]) == "A real title"


@pytest.mark.parametrize("title", ["1984", "Documents of the Republic", "Untitled Poems", "Node.js", "Belgeler"])
def test_a_persons_title_is_kept(title):
    assert properties.title([title]) == title


def test_account_names_are_not_authors():
    names = [
        "python-docx",
        "Windows Kullanıcısı",
        "Admin",
        "USER-PC",
        "Lenovo",
        "Arşiv, Şehir; Thư viện",
        "Thư viện",
    ]
    assert properties.authors(names) == ["Arşiv, Şehir", "Thư viện"]


@pytest.mark.parametrize(
    ("stated", "date"),
    [
        ("2020-12-31T23:59:00Z", "2020-12-31"),
        ("2020-12", "2020-12"),
        ("1970", "1970"),
        ("2013-12-23T09:00:00Z", "2013-12-23"),
        *((stated, "") for stated in ("2013-12-23T23:15:00Z", "1970-01-01T00:00", "0101-01-01T00:00:00+00:00")),
        *((stated, "") for stated in ("2999-01-01", "2020-13-01", "01/02/2020", "soon", "")),
    ],
)
def test_only_a_date_that_can_be_true_is_kept(stated, date):
    assert properties.date(stated) == date
