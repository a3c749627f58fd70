"""Models, promises, comparisons and suggestions of a further scheme."""

from unittest.mock import ANY

import pytest

from library.machine.broker import Queue
from library.models import Document, Scheme
from library.services.base import jobs
from library.services.documents import labels
from library.services.promise import preferences
from library.services.topics.topic_tree import current_tree
from tests.further_scheme import CLASSES, SKY, labelled_scheme, standing, trained_scheme
from tests.samples import add, train

pytestmark = pytest.mark.django_db
NAMES = sorted(name for _number, name in CLASSES.values())


def listed(api, address, *keys):
    return [tuple(row[key] for key in keys) for row in api.get(f"/api/v1/{address}").json()["results"]]


def test_a_scheme_is_trained_listed_evaluated_and_rolled_back(api):
    trained_scheme()
    assert api.post("/api/v1/models/", {"scheme": "dewey"}).json()["scheme"] == "dewey"
    jobs.run_next_job(Queue.TRAINING)
    assert listed(api, "models/", "scheme", "version") == [("main", 1)]
    assert listed(api, "models/?scheme=dewey", "scheme", "version") == [("dewey", 2), ("dewey", 1)]
    assert api.post("/api/v1/models/rollback/").status_code == 400
    back = api.post("/api/v1/models/rollback/?scheme=dewey").json()
    assert (back["scheme"], back["version"], back["held"]) == ("dewey", 1, True)
    assert api.post(f"/api/v1/models/{back['id']}/release/").json()["held"] is False
    scores = api.get(f"/api/v1/evaluations/{back['id']}/").json()
    assert (scores["scheme"], sorted(scores["confusion"]["labels"])) == ("dewey", NAMES)
    [promise] = api.get("/api/v1/promises/?scheme=dewey").json()
    assert (promise["scheme"], promise["model"]) == ("dewey", back["id"])


def test_the_target_among_the_settings_is_the_main_schemes_unless_another_is_named(api):
    labelled_scheme()
    assert api.patch("/api/v1/settings/", {"target_precision": 0.9}).json()["target_precision"] == 0.9
    assert api.patch("/api/v1/settings/?scheme=dewey", {"target_precision": 0.7}).json()["target_precision"] == 0.7
    assert list(Scheme.objects.values_list("target_precision", flat=True)) == [0.9, 0.7]


def test_a_comparison_is_of_one_scheme_and_its_result_becomes_that_schemes_model(api):
    labelled_scheme(in_main=False)
    started = api.post("/api/v1/comparisons/", {"scheme": "dewey", "methods": ["linear"], "folds": 2}).json()
    jobs.run_next_job(Queue.TRAINING)
    assert (listed(api, "comparisons/", "id"), listed(api, "comparisons/?scheme=dewey", "scheme")) == ([], [("dewey",)])
    [result] = api.get(f"/api/v1/comparisons/{started['id']}/").json()["results"]
    assert sorted(result["scores"]["confusion"]["labels"]) == NAMES
    model = api.post(f"/api/v1/comparisons/{started['id']}/results/{result['id']}/activate/").json()
    assert (model["scheme"], model["active"]) == ("dewey", True)


def test_classify_gives_one_schemes_topics_with_their_uris_and_notations(api):
    trained_scheme()
    [main], [own] = (api.post(f"/api/v1/classify/{query}", [{"text": SKY}]).json() for query in ("", "?scheme=dewey"))
    assert (main["scheme"], main["topics"], main["ranking"][0]["notation"]) == ("main", ["Astronomy"], None)
    assert (own["scheme"], own["decision"], own["similar"][0]["topics"]) == ("dewey", "archive", ["Skies"])
    assert own["ranking"][0] == {"topic": "Skies", "score": ANY, "uri": "urn:example:520", "notation": "520"}


def test_a_further_schemes_annif_project_is_its_slug_and_language(api):
    Scheme.objects.filter(pk=trained_scheme().pk).update(slug="ddc-23")
    projects = api.get("/annif/v1/projects").json()["projects"]
    assert [(own["project_id"], own["vocab"]["vocab_id"]) for own in projects] == [
        ("en", "classmark"),
        ("ddc-23-en", "classmark-ddc-23"),
    ]
    [best] = api.post("/annif/v1/projects/ddc-23-en/suggest", {"text": SKY, "limit": 1}).json()["results"]
    assert best == {"label": "Skies", "score": ANY, "uri": "urn:example:520", "notation": "520"}
    assert {api.get(f"/annif/v1/projects/{name}").status_code for name in ("ddc-23-tr", "ddc-en", "-en", "ddc-23")} == {
        404
    }


def test_spot_checks_and_doubtful_labels_are_answered_in_their_scheme(api):
    dewey, wrong = labelled_scheme(), Document.objects.get(title="Democracy in ancient Athens")
    labels.confirm(wrong, [current_tree(dewey.pk).get("Skies")], None, scheme_id=dewey.pk)
    train(scheme_id=dewey.pk)
    preferences.change(spot_check_share=1)
    drawn = add(text=SKY)
    assert (listed(api, "spot_checks/", "id"), listed(api, "spot_checks/?scheme=dewey", "id")) == ([], [(drawn.pk,)])
    verdict = api.post(f"/api/v1/spot_checks/{drawn.pk}/answer/", {"scheme": "dewey", "topics": ["Ages"]}).json()
    assert verdict == {"right": False, "filed": ["Skies"], "topics": ["Ages"]}
    assert (wrong.pk, ["Skies"], ["Ages"]) in listed(api, "doubtful_labels/?scheme=dewey", "id", "topics", "suggested")
    api.post(f"/api/v1/doubtful_labels/{wrong.pk}/answer/?scheme=dewey", {"topics": ["Ages"]})
    assert standing(wrong, dewey.pk) == standing(drawn, dewey.pk) == ("confirmed", ["Ages"])


def test_an_unknown_scheme_is_refused_with_the_known_ones(api):
    lists = ("models", "evaluations", "promises", "comparisons", "spot_checks", "doubtful_labels", "settings")
    replies = [api.get(f"/api/v1/{name}/?scheme=dewy") for name in lists]
    replies += [api.post(f"/api/v1/{name}/", {"scheme": "dewy"}) for name in ("models", "comparisons")]
    replies += [api.post("/api/v1/classify/?scheme=dewy", [])]
    assert {(reply.status_code, reply.json()["detail"]) for reply in replies} == {
        (400, "There is no scheme “dewy”. The schemes: main.")
    }
