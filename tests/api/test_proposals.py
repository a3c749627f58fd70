from library.models import Topic
from tests.proposing import arrive, run_jobs

LIST = "/api/v1/proposed_topics/"


def test_topics_are_proposed_renamed_joined_split_dropped_and_accepted(api):
    def listed(**filters):
        return api.get(LIST, filters).json()["results"]

    assert "at least 10 documents" in api.post(LIST, {}).json()["detail"]
    arrive()
    started = api.post(LIST, {"language": "English"})
    assert (started.status_code, [job["kind"] for job in started.json()]) == (202, ["propose"])
    run_jobs()
    sky, farm, ward = listed()
    assert (sky["size"], "telescope" in sky["keywords"], listed(language="tr")) == (16, True, [])
    assert [own["id"] for own in sky["typical"]] == api.get(f"{LIST}{sky['id']}/").json()["documents"][:5]

    whole = api.post(f"{LIST}join/", {"ids": [farm["id"], ward["id"]]}).json()
    assert [own["size"] for own in listed()] == [20, 16]
    assert api.post(f"{LIST}{farm['id']}/accept/").status_code == 409
    assert api.post(f"{LIST}{whole['id']}/split/").status_code == 204
    assert api.post(f"{LIST}{ward['id']}/drop/").json()["state"] == "dropped"
    assert [own["id"] for own in listed(state="dropped")] == [ward["id"]]
    assert api.post(f"{LIST}{ward['id']}/restore/").json()["state"] == "open"

    assert api.patch(f"{LIST}{sky['id']}/", {"name": "Astronomy"}).json()["name"] == "Astronomy"
    topic = Topic.objects.get(pk=api.post(f"{LIST}{sky['id']}/accept/").json()["topic"])
    assert (topic.name, topic.seed_words) == ("Astronomy", {"en": sky["keywords"]})
    assert [own["id"] for own in listed()] == [farm["id"], ward["id"]]
