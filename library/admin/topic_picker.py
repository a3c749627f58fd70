"""What the topic picker asks for while a librarian types."""

from typing import Any

from django.http import JsonResponse
from django.utils.translation import get_language

from library.admin.pages import Request, page
from library.models import Topic
from library.models.topics import NAME_LENGTH
from library.services.roles import Role
from library.services.topic_search import topics_like
from library.services.topic_tree import TopicTree, current_tree, tidy
from library.services.topics import save_topic

OFFERED = 8


@page("topic-picker/", "topic_picker", Role.LIBRARIAN, methods=["GET", "POST"])
def pick_topic(request: Request) -> JsonResponse:
    """GET finds topics. POST adds one at the top of the tree."""
    language = get_language()
    if request.method == "POST":
        topic = save_topic(Topic(name=request.POST.get("name", "")))
        return JsonResponse(_offer(topic.pk, current_tree(), language))
    tree, typed = current_tree(), tidy(request.GET.get("q", "")[:NAME_LENGTH])
    offers = [_offer(topic_id, tree, language) for topic_id in topics_like(typed, tree, language, OFFERED)]
    taken = any(topic.retired_at is None for topic in tree.named(typed))
    return JsonResponse({"topics": offers, "new": "" if taken else typed})


def _offer(topic_id: int, tree: TopicTree, language: str) -> dict[str, Any]:
    topic, place = tree.topics[topic_id], tree.above(topic_id, language)
    return {"id": topic_id, "name": topic.name_in(language), "place": f"{topic.notation} {place}".strip()}
