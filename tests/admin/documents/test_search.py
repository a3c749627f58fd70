from lxml import html

from library.models import Work
from library.services.topics.topic_tree import current_tree
from library.web.result_lists import MOST_TOPICS
from tests.samples import file_everything, record, take

URL = "/admin/documents/"


def stock(count, start=0):
    take(
        *(
            record(
                f"Rain <b>{n}</b>", title=f"<i>Storm</i> {n}", topics=[f"Sky > T{n}"], date=f"{1900 + n}", language="en"
            )
            for n in range(start, start + count)
        )
    )
    file_everything()


def facets(client, query):
    page = html.fromstring(client.get(URL + query).content)
    return {
        " ".join(link.text_content().split()): link.get("href")
        for link in page.xpath("//nav[@aria-label='Filters']//a")
    }


def test_an_empty_library_and_a_fruitless_search_say_so(admin_client):
    assert "There are no documents yet" in admin_client.get(URL).text
    assert "Nothing was found" in admin_client.get(URL, {"q": "'; --", "page": "x"}).text
    assert admin_client.get(URL, {"year": "soon"}).status_code == 400


def test_matches_are_marked_and_markup_stays_text(admin_client):
    stock(1)
    text = admin_client.get(URL, {"q": "storms rain"}).text
    assert "&lt;i&gt;<mark>Storm</mark>&lt;/i&gt;" in text
    assert "<mark>Rain</mark> &lt;b&gt;0" in text


def test_a_facet_leads_to_its_documents_and_then_offers_its_subtopics(admin_client):
    stock(2)
    top = facets(admin_client, "?q=rain")
    assert list(top) == ["Sky 2", "Archived 2", "English 2", "1901 1", "1900 1"]
    assert top["Sky 2"] == f"?q=rain&topic_id={current_tree().get('Sky')}"
    assert {"T0 1", "T1 1"} <= facets(admin_client, top["Sky 2"]).keys()


def test_a_reader_sees_only_what_is_archived(client, django_user_model):
    stock(1)
    take(record("Rain in secret", language="en"))
    file_everything()
    client.force_login(django_user_model.objects.create_user("reader"))
    for filters, count in (({}, 1), ({"q": "rain"}, 1), ({"status": "review"}, 0)):
        reply = client.get(URL, filters)
        assert (reply.context["page_obj"].paginator.count, "secret" in reply.text) == (count, False)


def test_the_listed_documents_are_filed_or_read_again(admin_client):
    stock(1)
    take(record("Rain again", language="en"), record("Sun", language="en"), record(file=("a.pdf", b"%PDF-1.7 x")))
    file_everything()
    assert "1 document will be filed again" in admin_client.post(f"{URL}file-again/?q=rain", follow=True).text
    assert "1 file will be read again" in admin_client.post(f"{URL}read-again/?status=failed", follow=True).text
    assert Work.objects.filter(stage="filing").count() == 2


def test_queries_do_not_grow_with_the_rows(queries_of):
    stock(2)
    urls = [URL, f"{URL}?q=rain", f"{URL}?q=%22rain+b%22&topic=Sky", "/api/v1/documents/?q=rain&facets=true"]
    few = list(map(queries_of, urls))
    stock(25, start=2)
    assert list(map(queries_of, urls)) == few


def test_a_document_without_a_title_goes_by_its_first_line(admin_client):
    take(record("\n First line\r\nSecond line", id="f3a9", language="en"))
    file_everything()
    assert html.fromstring(admin_client.get(URL).content).xpath("//ol//h2")[0].text_content() == "First line"


def test_a_text_without_a_title_is_named_by_whole_words(admin_client):
    take(record("  " + "seventeen " * 20, language="en"))
    file_everything()
    assert html.fromstring(admin_client.get(URL).text).xpath("string(//ol//h2)") == "seventeen " * 6 + "…"


def test_a_list_of_topics_that_is_cut_off_says_so_and_leads_to_the_rest(admin_client):
    stock(3)
    url = f"{URL}?topic_id={current_tree().get('Sky')}"
    assert "Find any topic" not in admin_client.get(url).text
    stock(MOST_TOPICS, start=3)
    assert html.fromstring(admin_client.get(url).text).xpath("//a[.='Find any topic']/@href") == ["/admin/topics/"]


def test_few_matches_are_followed_by_the_closest_which_the_bin_spares(admin_client):
    take(record("solar panel", title="Both", language="en"), record("solar wind", title="Half", language="en"))
    file_everything()
    page = html.fromstring(admin_client.get(URL, {"q": "solar panel"}).text)
    assert [[link.text for link in own.xpath(".//h2/a")] for own in page.xpath("//ol")] == [["Both"], ["Half"]]
    assert "Only some of the words" in page.xpath("string(//ol[@aria-label='The closest documents'])")
    assert "Move these to the bin" not in admin_client.get(URL, {"q": "solar panel", "match": "best"}).text
    assert "1 document was moved" in admin_client.post(f"{URL}trash/?q=solar+panel&match=best", follow=True).text


def test_a_spelling_and_an_order_keep_the_other_filters(admin_client):
    stock(2)
    page = html.fromstring(admin_client.get(URL, {"q": "stomr <b>", "language": "en", "ordering": "date"}).text)
    [link] = page.xpath("//p[starts-with(., 'Did you mean')]/a")
    assert link.text == "storm <b>"
    page = html.fromstring(admin_client.get(URL + link.get("href")).text)
    assert [heading.text_content()[-1] for heading in page.xpath("//ol//h2")] == ["0", "1"]
    assert page.xpath("//nav[@aria-label='Sort by']/a[@aria-current]/text()") == ["Oldest"]
    assert (
        page.xpath("//nav[@aria-label='Sort by']/a[.='Title']/@href")[0]
        == "?language=en&q=storm+%3Cb%3E&ordering=title"
    )
