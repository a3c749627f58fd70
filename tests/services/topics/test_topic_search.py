import pytest
from django.utils import timezone

from library.models import Topic
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import TopicTree

TREE = TopicTree(
    [
        Topic(1, name="Astrophysics"),
        Topic(2, name="Nuclear physics", notation="539.7"),
        Topic(3, name="Physics teaching"),
        Topic(4, name="Physics", names={"tr": "Fizik", "vi": "Vật lý"}),
        Topic(5, name="Physics of old", retired_at=timezone.now()),
        Topic(6, name="Işık", alternative_names={"en": ["Optics"]}),
        Topic(7, name="Đời sống"),
        Topic(8, name="Ma"),
        Topic(9, name="Má"),
    ]
)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("physics", [4, 3, 2, 1]),
        ("phy nuc", [2]),
        ("vat ly", [4]),
        ("FİZ", [4]),
        ("ışık", [6]),
        ("isik", [6]),
        ("doi", [7]),
        ("optic", [6]),
        ("539", [2]),
        ("má", [9, 8]),
        ("ma", [8, 9]),
        ("zoology", []),
    ],
)
def test_the_closest_names_come_first(typed, found):
    assert topics_like(typed, TREE, "en", 8) == found
