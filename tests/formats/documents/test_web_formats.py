import pytest

from library.formats.record import FormatError
from tests.formats.documents import files

STORY = "The library opened a new reading room on Monday, and readers came early."


@pytest.mark.parametrize(
    "noise",
    [
        "<script>var menu = '<p>x</p>'</script><style>p {}</style><!-- remark --><noscript>Enable</noscript>",
        "<header>Daily</header><nav>Home</nav><aside>Most read</aside><footer>Contact</footer>",
        "<div class='top-menu'>Home</div><div id='cookie-banner'>Accept</div><div role='search'>Find</div>",
        "<ul><li><a href='a'>Sport</a><li><a href='b'>World</a><li><a href='c'>Arts</a></ul>",
        "<p hidden>Sign in</p><p style='display: none'>Thanks</p><select><option>Choose</select>",
    ],
)
def test_a_page_is_read_without_its_furniture(read, noise):
    assert read(f"<html><title>Name</title><body>{noise}<p>{STORY}</p></body></html>").text == STORY


@pytest.mark.parametrize(
    "page",
    [
        "<html><body><div>Elsewhere</div><main>{}</main>",
        "<html><body><form><div class='sidebar'>{}</div></form>",
        "<html><body style='display:none'>{}",
        "<html><body></body></html><p>{}</p>",
        "<html><body><nav>{}</nav>",
        "<html>" + "<font>" * 600 + "{}",
    ],
    ids=lambda page: page[6:40],
)
def test_the_text_is_found_wherever_the_page_keeps_it(read, page):
    assert read(page.format(STORY)).text == STORY


def test_a_page_too_deep_to_read_whole_is_refused_not_cut(read):
    with pytest.raises(FormatError, match="nested too deeply"):
        read("<html><p>start</p>" + "<div>" * 5000 + "end")


def test_blocks_part_words_and_inline_tags_do_not(read):
    page = "<p><b>K</b>&uuml;t&#252;phane<br>a&nbsp;b<table><tr><td>c<td>d</table><pre>e\nf</pre>"
    assert read(page).text.split() == ["Kütüphane", "a", "b", "c", "d", "e", "f"]


def test_a_page_gives_its_citation_before_its_window_title(read):
    names = [
        ("citation_title", "Işık"),
        ("DC.creator", "Arşiv"),
        ("DC.creator", "Müze"),
        ("DC.date", "2019/3/4"),
    ]
    tags = "".join(f'<meta name="{name}" content="{value}">' for name, value in names)
    extracted = read(f"<html><head><title>Işık | Site</title>{tags}</head><body>words")
    assert (extracted.title, extracted.authors, extracted.date) == ("Işık", ["Arşiv", "Müze"], "2019-03-04")


def test_markdown_is_read_as_rendered_with_its_front_matter(read):
    source = "---\ntitle: 'Sử: ký'\nauthor: [Arşiv, Müze]\ndate: 2019-03-04\n---\n# Head\n\n**A** [link](x.org)"
    extracted = read(source.replace("\n", "\r\n"))
    assert (extracted.text, extracted.title) == ("Head\n\nA link", "Sử: ký")
    assert (extracted.authors, extracted.date) == (["Arşiv", "Müze"], "2019-03-04")


def test_markdown_between_two_rules_is_not_taken_for_front_matter(read):
    extracted = read("---\nFirst words.\n\n---\n# Head", "a.md")
    assert (extracted.text, extracted.title) == ("First words.\n\nHead", "Head")


def test_a_book_gives_its_title_authors_and_year(read):
    metadata = """<dc:title>Truyện</dc:title><dc:creator>Thư viện</dc:creator>
        <dc:date event="modification">2020-02-02</dc:date><dc:date>1820</dc:date>"""
    extracted = read(files.epub(["words"], metadata))
    assert (extracted.title, extracted.authors, extracted.date) == ("Truyện", ["Thư viện"], "1820")
