import pytest

from library.services.documents.keywords import find_pending_keywords
from tests.samples import add

pytestmark = pytest.mark.django_db


def test_documents_show_their_keywords_and_topics_their_profiles(api):
    add(text="Prices, wheat.", language="en", topics=["Farming"])
    add(text="Price.", language="en", topics=["Farming"])
    add(text="Comets.", language="en")
    find_pending_keywords()

    [profile] = api.get("/api/v1/topics/").json()["results"][0]["keyword_profiles"]
    assert (profile["language"], profile["documents"]) == ("en", 2)
    assert [(k["key"], k["count"], k["weight"]) for k in profile["keywords"]] == [("price", 2, 1), ("wheat", 1, 0.5)]
    assert profile["links"] == [{"source": "price", "target": "wheat", "count": 1, "weight": 0.5}]

    def found(keyword):
        return [row["keywords"] for row in api.get("/api/v1/documents/", {"keyword": keyword}).json()["results"]]

    assert found("price") == [["price"], ["prices", "wheat"]]
    assert found(" PRICES") == [["prices", "wheat"]]
    assert found("barley") == []
