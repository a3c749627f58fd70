from library.models import BulkEdit, Document
from library.services.bulk_edits.field_change import SETTABLE, as_json
from tests.bulk_editing import run_jobs
from tests.placing import standings, three_schemes, topic
from tests.samples import add

EDITS = "/api/v1/bulk_edits/"
VALUES = {
    **{"access": "staff", "embargo_until": "2100-01-01"},
    **{"type": "thesis", "language": "tr", "date": "2020-05", "publisher": "P", "rights": "R", "authors": ["A, B"]},
    **{"contributors": [{"name": "C", "role": "editor"}], "author_keywords": ["k"], "metadata": 12},
}


def test_a_list_is_previewed_changed_reported_and_put_back(api):
    three_schemes()
    found, other = add(text="Comets and stars."), add(text="Wheat.")
    asked = {"filters": {"q": "comets"}, "action": "add_topics", "scheme": "dewey", "topics": ["Skies"]}
    edit = api.post(EDITS, asked).json()
    assert (edit["state"], edit["description"]) == ("ready", "Dewey: Add Skies")
    assert edit["preview"] == {"outcomes": {"changed": 1}, "effects": {"files": 1}, "examples": [found.pk]}
    own = f"{EDITS}{edit['id']}/"
    assert api.post(f"{own}apply/").json()["state"] == "running"
    run_jobs()
    assert [standings(document)[1][0] for document in (found, other)] == ["confirmed", "review"]
    assert api.get(f"{own}documents/").json()["results"] == [
        {"document": found.pk, "outcome": "changed", "before": [], "after": [topic("Skies").pk]}
    ]
    report = api.get("/api/v1/report/?scheme=dewey").json()
    assert (report["total"]["received"], report["people"][0]["filed_by_bulk"]) == (2, 1)
    table = api.get("/api/v1/report/?table=languages", HTTP_ACCEPT="text/csv")
    assert table.getvalue().decode("utf-8-sig").startswith('"language","received"\r\n')
    assert api.get("/api/v1/report/?since=2020-01-01").status_code == 400

    assert api.post(f"{own}undo/").status_code == 202
    run_jobs()
    assert [api.get(own).json()[name] for name in ("state", "results")] == ["undone", {"restored": 1}]


def test_every_field_can_be_set(api):
    document = add()
    before, made = Document.objects.values(*VALUES).get(), []
    for field in SETTABLE:
        asked = {"documents": [document.pk], "action": "set_field", "field": field, "value": VALUES[field]}
        edit = api.post(EDITS, asked | ({"key": "shelf"} if field == "metadata" else {})).json()
        api.post(f"{EDITS}{edit['id']}/apply/")
        run_jobs()
        made.append(edit["id"])
    assert as_json(Document.objects.values(*VALUES).get()) == VALUES | {"metadata": {"shelf": 12}}
    for key in made:
        api.post(f"{EDITS}{key}/undo/")
        run_jobs()
    assert Document.objects.values(*VALUES).get() == before


def test_a_mistake_never_widens_an_edit(api):
    three_schemes()
    add()
    adding, setting = {"action": "add_topics", "topics": ["Art"]}, {"action": "set_field", "filters": {}}
    for asked, cause in [
        (adding, "either"),
        (adding | {"documents": []}, "no documents"),
        (adding | {"documents": [987654]}, "no document 987654"),
        (adding | {"filters": {"langauge": "tr"}}, "no filter"),
        (adding | {"filters": {"language": ""}}, "chooses nothing"),
        (adding | {"filters": {"near_duplicate": "maybe"}}, "chooses nothing"),
        (adding | {"filters": {"status": "lost"}}, "status"),
        (adding | {"filters": {}, "by": ["Law"]}, "does not take"),
        (adding | {"filters": {}, "topics": ["Skies"]}, "dewey"),
        (adding | {"filters": {}, "action": "replace_topics"}, "take its place"),
        (setting | {"field": "date"}, "its `value`"),
        (setting | {"field": "date", "value": "soon"}, "Write the date"),
        (setting | {"field": "language", "value": ""}, "cannot be emptied"),
        (setting | {"field": "access", "value": None}, "cannot be emptied"),
        (setting | {"field": "metadata", "key": "title", "value": "x"}, "field of its own"),
    ]:
        reply = api.post(EDITS, asked)
        assert (reply.status_code, cause in reply.json()["detail"]) == (400, True), reply.json()
    assert not BulkEdit.objects.exists()
