import pytest

from library.models import Work
from tests.samples import add, arrive, trained_library

EXAMPLES = {"string": "en", "integer": "1", "number": "1", "boolean": "true"}


@pytest.fixture
def lists(api):
    """The path of each list, with the parameters that the API's reference gives for it."""
    paths = api.get("/api/v1/schema/?format=json").json()["paths"]
    found = {
        path: operations["get"].get("parameters", [])
        for path, operations in paths.items()
        if "{" not in path and (operations.get("get", {}).get("operationId", "").endswith("_list") or "export" in path)
    }
    assert len(found) >= 11
    return found


def test_every_list_refuses_a_filter_that_it_does_not_have(api, lists):
    for path in lists:
        reply = api.get(path, {"author": "x"})
        assert (reply.status_code, "author: There is no such filter." in reply.json()["detail"]) == (400, True), path
    assert "external_id, filing, keyword" in api.get("/api/v1/documents/?author=").json()["detail"]


def test_every_parameter_in_the_reference_is_taken(api, lists):
    add(topics=["Art"])
    for path, parameters in lists.items():
        for parameter in parameters:
            schema = parameter["schema"]
            value = next(filter(None, schema.get("enum", []))) if "enum" in schema else EXAMPLES[schema["type"]]
            reply = api.get(path, {parameter["name"]: value})
            assert reply.status_code == 200 or "no such filter" not in reply.json()["detail"], (path, parameter)
    assert api.get("/api/v1/export/?format=csv&status=archived&facets=true&page_size=10").status_code == 200


@pytest.mark.parametrize("asked", ["documents/?near_duplicate=yes", "models/?active=maybe", "documents/?year=1&year=2"])
def test_a_value_that_would_be_passed_over_is_refused(api, asked):
    assert api.get(f"/api/v1/{asked}").status_code == 400


def test_a_misspelt_filter_has_nothing_filed_again(api):
    trained_library()
    arrive(3)
    assert api.post("/api/v1/documents/file_again/?langauge=tr").status_code == 400
    assert not Work.objects.filter(stage="filing").exists()
    assert api.post("/api/v1/documents/file_again/?language=en").json() == {"documents": 3}


def test_an_account_is_asked_for_before_the_filters_are_named(client, db):
    assert client.get("/api/v1/documents/?author=x").status_code == 401
