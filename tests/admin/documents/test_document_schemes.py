"""A document's page, its editing and the bin, in a library with three schemes."""

import pytest
from django.contrib.auth.models import User

from library.models import Document, Label, LabelChange, Placement, SpotCheck
from library.services.documents import bin, editing
from library.services.documents.history import history_of
from library.services.topics import topic_merging
from tests.placing import confirm, guess, revision, standings, three_schemes, topic
from tests.samples import add, file_everything

pytestmark = pytest.mark.django_db


@pytest.fixture
def document():
    """Confirmed in the main scheme, suggested in Dewey, and archived by a model in Type."""
    three_schemes()
    document = add(language="en", topics=["Art"])
    guess(document, "Skies", score=0.61), guess(document, "Thesis", archived=True)
    return document


def save(client, document, button, **chosen):
    shown = {"topics": "Art", "topics-dewey": "Skies", "topics-type": "Thesis"}
    form = {f"shown-{field}": topic(name).pk for field, name in shown.items()}
    form |= {field: topic(chosen.get(field.removeprefix("topics-"), name)).pk for field, name in shown.items()}
    form |= {"revision": revision(document), "scheme": button}
    return client.post(f"/admin/documents/{document.pk}/topics/", form, follow=True)


def changed_schemes():
    return set(LabelChange.objects.values_list("scheme__slug", "language"))


def test_the_page_shows_each_schemes_topics_reason_scores_and_history(admin_client, document):
    page = admin_client.get(f"/admin/documents/{document.pk}/").text
    dewey, kind = page.split('id="filing-dewey"')[1].split('id="filing-type"')
    assert ("The model is not sure enough." in dewey, "61%" in dewey, "Thesis" in dewey) == (True, True, False)
    assert "Filed by a model" in kind
    assert "Type: <strong>Thesis</strong> · Model" in kind


def test_saving_one_scheme_confirms_no_other_that_was_left_alone(admin_client, document):
    assert "saved in: Topics." in save(admin_client, document, "main", topics="Law").text
    assert standings(document) == [("confirmed", ["Law"]), ("review", "unsure"), ("automatic", ["Thesis"])]


def test_saving_one_scheme_loses_no_change_to_another(admin_client, document):
    assert "saved in: Dewey, Type." in save(admin_client, document, "dewey", type="Report").text
    assert standings(document) == [("confirmed", ["Art"]), ("confirmed", ["Skies"]), ("confirmed", ["Report"])]
    assert Document.objects.get().label_source == "import"


def test_a_typed_name_is_looked_up_in_its_own_scheme(admin_client, document):
    form = {"revision": revision(document), "scheme": "dewey", "typed-topics-dewey@dewey": "farms"}
    admin_client.post(f"/admin/documents/{document.pk}/topics/", form)
    assert standings(document)[1] == ("confirmed", ["Farms"])


def test_a_spot_check_hides_the_answer_of_its_scheme_alone(admin_client, document):
    guess(document, "Farms", drawn=True)
    page = admin_client.get(f"/admin/documents/{document.pk}/").text
    assert ("Farms" in page, "<strong>Thesis</strong>" in page, "spot check" in page) == (False, True, True)


def test_a_reader_sees_topics_but_nothing_of_a_scheme_that_waits(client, document):
    client.force_login(User.objects.create_user("reader"))
    page = client.get(f"/admin/documents/{document.pk}/").text
    assert [word for word in ("Thesis", "Skies", "Dewey", "not sure", "Scores") if word in page] == ["Thesis"]


def test_a_merge_in_one_scheme_stays_in_the_history_after_a_label_in_another(document):
    confirm(document, "Law")
    topic_merging.merge(topic("Thesis").pk, topic("Report").pk)
    [event] = [event for event in history_of(document) if "merged" in event.summary]
    assert (event.summary, event.scheme.slug) == ("Thesis was merged into Report", "type")


def test_another_language_withdraws_the_guesses_of_every_scheme(document):
    confirm(document, "Farms")
    LabelChange.objects.all().delete()
    editing.edit(document, {"language": "de"}, None)
    assert standings(document) == [("confirmed", ["Art"]), ("confirmed", ["Farms"]), ("unfiled", "")]
    assert document.labels.filter(scheme__slug="type").latest("id").topics == []
    file_everything()
    assert standings(document)[2] == ("review", "no_model")
    assert changed_schemes() == {(slug, language) for slug in ("main", "dewey") for language in ("en", "de")}


def test_a_mended_title_leaves_it_where_a_model_filed_it(document):
    editing.edit(document, {"title": "Mended"}, None)
    file_everything()
    assert standings(document)[2] == ("automatic", ["Thesis"])


def test_the_bin_keeps_every_scheme_until_it_is_purged(document):
    confirm(document, "Farms"), guess(document, "Thesis", drawn=True)
    before, all_of_them = standings(document), Document.objects.all()
    for move in (bin.trash, bin.restore, bin.trash):
        LabelChange.objects.all().delete()
        move(all_of_them)
        assert (changed_schemes(), standings(document)) == ({("main", "en"), ("dewey", "en")}, before)
    assert bin.purge(all_of_them) == 1
    assert [table.objects.count() for table in (Placement, Label, SpotCheck)] == [0, 0, 0]
