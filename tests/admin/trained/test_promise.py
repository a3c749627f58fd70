import pytest

from classifier.statistics import precision_interval
from library.machine.broker import Queue
from library.models import Document, Job, Preferences, Topic
from library.services.base import jobs
from library.services.promise import model_versions, preferences, tightening
from library.services.topics.schemes import main_scheme
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from tests.checking import answer, checked_library, drawn, stopped_library
from tests.samples import add, file_everything, train, trained_library

pytestmark = pytest.mark.django_db


def test_settings_are_shown_and_saved_as_percentages(admin_client):
    trained_library(target=0.98)
    page = admin_client.get("/admin/settings/").text
    assert ('value="98"' in page, "Confirm about" in page) == (True, True)
    admin_client.post("/admin/settings/", {"target_precision": "82.5", "spot_check_share": "7"})
    saved = Preferences.current()
    assert (main_scheme().target_precision, saved.spot_check_share, saved.retrain_automatically) == (0.825, 0.07, False)
    assert model_versions.active_model("en").policy["target"] == 0.825
    assert "82.5% <span" in admin_client.get("/admin/settings/").text


@pytest.mark.parametrize("target", ["0.98", "100", "nan", ""])
def test_a_target_out_of_range_is_refused(admin_client, target):
    page = admin_client.post("/admin/settings/", {"target_precision": target, "spot_check_share": "2"}).text
    assert ("errorlist" in page, Preferences.objects.exists()) == (True, False)


def test_the_demos_lowered_target_is_in_plain_view(admin_client):
    preferences.change(target_precision=0.9, demo=True)
    assert "lowered to 90.0%" in admin_client.get("/admin/settings/").text


def test_a_rollback_is_one_step_even_if_clicked_twice_and_can_be_released(admin_client):
    _first, second, _third = trained_library(), train(), train()
    assert "Roll back to v2" in admin_client.get("/admin/settings/").text
    for _click in range(2):
        admin_client.post(f"/admin/evaluation/{second.pk}/activate/")
    assert "Version 2 is held" in admin_client.get("/admin/").text
    admin_client.post(f"/admin/evaluation/{second.pk}/release/")
    assert (model_versions.active_model("en"), model_versions.active_model("en").held) == (second, False)


def test_a_tightening_says_so_and_offers_its_filings_for_review(admin_client):
    stopped_library()
    affected = Document.objects.filter(filing="automatic").count()
    page = admin_client.get("/admin/").text
    assert ("Only 0 of 10 spot checks" in page, f"to review (up to {affected})" in page) == (True, True)
    admin_client.post("/admin/promise/en/recall/")
    jobs.run_next_job(Queue.JOBS)
    assert Document.objects.filter(reason="tightened").count() == affected
    admin_client.post("/admin/promise/en/lift/")
    assert not tightening.in_force().exists()


def test_a_drawn_documents_page_hides_its_topic_until_it_is_answered(admin_client):
    checked_library(10)
    # The page has a heading "History" of its own.
    document = next(item for item in drawn() if current_tree().names(item.topics) != ["History"])
    name, path = current_tree().name(document.topics[0]), f"/admin/documents/{document.pk}/"
    page = admin_client.get(path).text
    assert (name in page, "drawn for a spot check" in page) == (False, True)
    answer([document], right=True)
    assert name in admin_client.get(path).text


def test_the_dashboard_shows_the_measured_precision_with_its_interval(admin_client):
    checked_library(20)
    answer(drawn()[:1], right=False)
    answer(drawn()[:9], right=True)
    low, high = precision_interval(9, 10)
    assert f"9 of 10 right: between {low:.1%} and {high:.1%}." in admin_client.get("/admin/").text


def test_the_dashboard_says_what_a_language_lacks_and_why_a_training_failed(admin_client):
    add(topics=["Sky"], language="en")
    Job.objects.create(kind="train", arguments={"language": "en"}, status="failed", error="Out of ink.")
    page = admin_client.get("/admin/").text
    assert ("“Sky” is the only one" in page, "The last training failed. Out of ink." in page) == (True, True)


def test_a_model_of_seed_words_alone_claims_no_accuracy_on_any_page(admin_client, api):
    for name in ("Telescope", "Oven"):
        save_topic(Topic(name=name))
    waiting = add(text="The telescope found a planet.", language="en")
    train()
    file_everything()
    for path in ("", "settings/", "evaluation/", "review/", "topics/", f"documents/{waiting.pk}/"):
        reply = admin_client.get(f"/admin/{path}")
        assert (path, reply.status_code, ">0.0%" in reply.text) == (path, 200, False)
    assert api.get("/api/v1/models/").json()["results"][0]["accuracy"] is None
