"""The dashboard, settings, evaluation, comparisons and jobs of a library with two schemes."""

import pytest
from django.db.models import F
from django.utils import timezone
from lxml import html

from library.machine.broker import Queue
from library.models import MAIN, Comparison, Document, Job, Placement, Scheme, Tightening, Topic, TrainedModel
from library.services.base import jobs
from library.services.documents import labels
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_editing import save_topic
from tests.admin.forms import forms_of, opened, values_of
from tests.samples import file_everything, train, trained_library

pytestmark = pytest.mark.django_db


@pytest.fixture
def shelves():
    """A further scheme with a model. It has a shelf for each main topic, and the second document is on a wrong one."""
    trained_library()
    scheme = create_scheme("shelves", "Shelves", target_precision=0.7)
    shelf_of = {
        topic.pk: save_topic(Topic(scheme=scheme, name=f"Shelf of {topic.name}")).pk for topic in Topic.objects.all()
    }
    for place, document in enumerate(Document.objects.order_by("id")[:70]):
        shelf = shelf_of[document.topics[0]]
        if place == 1:
            shelf = min(set(shelf_of.values()) - {shelf})
        labels.confirm(document, [shelf], None, scheme_id=scheme.pk)
    while jobs.run_next_job(Queue.JOBS):
        pass
    file_everything()
    train(scheme_id=scheme.pk)
    return scheme


def page(client, address):
    reply = client.get(address)
    assert reply.status_code == 200
    return html.fromstring(reply.text)


def texts(element, path):
    return [" ".join(found.text_content().split()) for found in element.xpath(path)]


def press(client, address, label):
    [form] = [form for form in forms_of(client, address) if label in form.text_content()]
    return client.post(form.get("action") or address, values_of(form))


def test_with_one_scheme_only_the_settings_speak_of_another(admin_client):
    trained_library()
    for address in ("", "evaluation/", "comparisons/", "jobs/", "settings/"):
        lines = "\n".join(texts(page(admin_client, f"/admin/{address}"), "//body")).lower()
        assert lines.count("scheme") == (address == "settings/")


def test_the_dashboard_counts_in_the_chosen_scheme(admin_client, shelves):
    main, further = page(admin_client, "/admin/"), page(admin_client, "/admin/?scheme=shelves")

    assert texts(main, "//a[@class='cm-tile'][contains(@href, 'confirmed')]/strong") == ["80"]
    assert texts(further, "//a[@href='/admin/documents/?filing=confirmed&scheme=shelves']/strong") == ["70"]
    assert "Target precision: 70.0%" in further.text_content()
    assert texts(main, "//section[h2='All schemes']//tbody/tr") == [
        "Topics 80.0% 0 80 0",
        "Shelves 70.0% 0 70 10",
    ]


def test_a_further_schemes_tightening_is_seen_from_the_first_page_and_lifted_there(admin_client, shelves):
    facts = {"language": "en", "kept": 0, "target": 0.7, "checked": 9, "right": 1, "since": timezone.now()}
    Tightening.objects.create(scheme=shelves, **facts)

    assert texts(page(admin_client, "/admin/"), "//*[@role='status']//strong") == ["Shelves, English:"]
    press(admin_client, "/admin/", "Lift the tightening")
    assert Tightening.objects.get().lifted_at
    assert "shelves, English" in admin_client.get("/admin/audit/").text


def test_the_settings_change_the_target_of_the_chosen_scheme_only(admin_client, shelves):
    address = "/admin/settings/?scheme=shelves"
    form = opened(admin_client, address, "target_precision")
    assert form["target_precision"] == ["70"]

    assert admin_client.post(address, form | {"target_precision": 90}).url == address
    assert dict(Scheme.objects.values_list("slug", "target_precision")) == {"main": 0.8, "shelves": 0.9}
    assert texts(page(admin_client, address), "//tr[@aria-current]/th") == ["90.0% Yours"]


def test_training_and_rolling_back_stay_in_the_scheme_of_the_page(admin_client, shelves):
    address = "/admin/evaluation/?language=en&scheme=shelves"
    first = TrainedModel.objects.get(scheme=shelves)
    assert admin_client.get(address).context["trained"] == first

    assert press(admin_client, address, "Train now").url == address
    assert admin_client.get("/admin/evaluation/").context["job"] is None
    assert admin_client.get(address).context["job"] == Job.objects.latest("id")
    jobs.run_next_job(Queue.TRAINING)
    assert press(admin_client, address, "Roll back").url == address
    assert TrainedModel.objects.get(scheme=shelves, active=True) == first
    assert TrainedModel.objects.filter(scheme=MAIN).count() == 1
    names = texts(page(admin_client, "/admin/jobs/"), "//tbody//th")
    assert (names[0], names[-1]) == ("Training Shelves, English", "Training Topics, English")


def test_a_label_is_mended_in_the_scheme_of_its_matrix(admin_client, shelves):
    trained, document = TrainedModel.objects.get(scheme=shelves), Document.objects.order_by("id")[1]
    placed = Placement.objects.get(document=document)
    right = Topic.objects.get(name=f"Shelf of {Topic.objects.get(pk=document.topics[0]).name}")
    cell = f"/admin/evaluation/{trained.pk}/cell/?true={placed.topics[0]}&predicted={right.pk}"
    assert cell in page(admin_client, "/admin/evaluation/?scheme=shelves").xpath("//a/@href")

    form = {"document": document.pk, "revision": document.revision, "action": "move"}
    reply = admin_client.post(cell, form, follow=True).text

    assert f"is filed under {right.name}." in reply
    assert "Corrected since" in reply
    assert Placement.objects.values_list("topics", F("document__topics")).get(pk=placed.pk) == (
        [right.pk],
        document.topics,
    )
    assert admin_client.post(cell.replace(str(right.pk), str(document.topics[0])), form).status_code == 404
    scores = admin_client.get(f"/admin/evaluation/{trained.pk}/files/scores.csv")
    assert "shelves-en-v1-scores.csv" in scores["Content-Disposition"]
    assert right.name in scores.getvalue().decode()


def test_a_comparison_is_made_and_listed_in_its_scheme(admin_client, shelves):
    form = {"language": "en", "methods": ["linear"], "architecture": "dm", "folds": 2}
    address = admin_client.post("/admin/comparisons/?scheme=shelves", form).url
    jobs.run_next_job(Queue.TRAINING)

    comparison = Comparison.objects.get()
    assert (comparison.scheme, comparison.documents) == (shelves, 70)
    assert "Shelf of " in admin_client.get(address).text
    assert "Shelf of " in admin_client.get(f"/admin/comparisons/results/{comparison.results.get().pk}/").text
    listed = [len(admin_client.get(f"/admin/comparisons/{query}").context["page"]) for query in ("", "?scheme=shelves")]
    assert listed == [0, 1]


def test_an_unknown_scheme_is_refused_with_the_known_ones(admin_client):
    for address in ("", "evaluation/", "comparisons/", "settings/"):
        reply = admin_client.get(f"/admin/{address}?scheme=udc")
        assert (reply.status_code, "The schemes: main." in reply.text) == (400, True)
