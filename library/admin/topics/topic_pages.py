"""The tree of topics, each topic's page, and changing them."""

from functools import lru_cache
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from library.admin.shell.edit_form import saved_under
from library.admin.shell.inputs import optional_number, page_of, posted, to_numbers
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.topics.keyword_charts import charts_of
from library.admin.topics.topic_form import TopicForm
from library.locale.stored import translated
from library.models import Status, Topic, TopicProfile, TrainedModel
from library.services.accounts.roles import Role, has_role
from library.services.base import locks
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents import document_counts
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained.confusion import Confusion

PAGE_SIZE = 100
SUBTOPICS = 60
CONFUSIONS = 5


@page("topics/", "topics", Role.READER)
def topics(request: Request) -> HttpResponse:
    tree, language, typed = current_tree(), get_language(), request.GET.get("q", "").strip()[:500]
    if typed:
        listed = [(tree.topics[key], 0) for key in topics_like(typed, tree, language, len(tree.topics))]
    else:
        listed = _contents(tree, language, tree.live(optional_number(request.GET, "under")))
    current, counts = page_of(request, listed, PAGE_SIZE), _counts(request)
    rows = [
        {
            "topic": topic,
            "name": tree.path(topic.pk, language).removeprefix("> ") if typed else topic.name_in(language),
            "others": sorted({topic.name, *topic.names.values()} - {topic.name_in(language)})[:4],
            "indent": range(depth),
            "count": counts.topic[topic.pk],
        }
        for topic, depth in current
    ]
    context = {
        "page_obj": current,
        "rows": rows,
        "query": typed,
        "largest": max(counts.topic.values(), default=1),
        "translated": any(row["others"] for row in rows),
    }
    return show(request, "library/topics.html", _("Topics"), context)


@lru_cache(maxsize=4)
def _contents(tree: TopicTree, language: str, under: int | None) -> list[tuple[Topic, int]]:
    return list(tree.walk(under, language))


@page("topics/<int:pk>/", "topic", Role.READER)
def topic(request: Request, pk: int) -> HttpResponse:
    tree, own_language = current_tree(), get_language()
    if pk not in tree.topics:
        raise Http404
    if (live := tree.live(pk)) not in (pk, None):
        return redirect("admin:topic", live)
    family = [pk, *(below.pk for below, _depth in _contents(tree, own_language, pk))]
    counts = _counts(request, topics__overlap=family)
    languages = [code for code, _count in counts.language.most_common()]
    language = request.GET.get("language", "")
    if language not in languages:
        language = own_language if own_language in languages else next(iter(languages), "")
    profile = TopicProfile.objects.filter(topic=pk, language=language).first()
    children = sorted(tree.children(pk), key=lambda child: -counts.topic[child.pk])
    context = {
        "topic": tree.topics[pk],
        "above": [(broader.pk, broader.name_in(own_language)) for broader in tree.lineage(pk)[:-1]],
        "children": [(child.pk, child.name_in(own_language), counts.topic[child.pk]) for child in children[:SUBTOPICS]],
        "more_children": len(children) > SUBTOPICS,
        "count": counts.topic[pk],
        "languages": counts.language.most_common(),
        "language": language,
        "profile": profile,
        **(charts_of(profile) if profile else {}),
        **(_scores(pk, language) if has_role(request.user, Role.LIBRARIAN) else {}),
    }
    return show(request, "library/topic.html", tree.name(pk, own_language), context)


def _counts(request: Request, **filters: Any) -> document_counts.Facets:
    rows = document_counts.live().filter(**filters)
    return document_counts.facets(
        rows if has_role(request.user, Role.LIBRARIAN) else rows.filter(status=Status.ARCHIVED)
    )


def _scores(pk: int, language: str) -> dict[str, Any]:
    trained = TrainedModel.objects.filter(language=language, active=True).defer("details").first()
    if trained is None or pk not in (confusion := Confusion(trained.evaluation, get_language())).scores:
        return {}
    mistakes = [cell for cell in confusion.mistakes if pk in (cell.true, cell.predicted)]
    return {
        "trained": trained,
        "score": confusion.scores[pk],
        "withheld": trained.policy["withheld"].get(str(pk)),
        "lost": [(cell, confusion.names[cell.predicted]) for cell in mistakes if cell.true == pk][:CONFUSIONS],
        "gained": [(cell, confusion.names[cell.true]) for cell in mistakes if cell.true != pk][:CONFUSIONS],
    }


@page("topics/add/", "topic_add", Role.LIBRARIAN, methods=["GET", "POST"])
def add(request: Request) -> HttpResponse:
    return _form(request, Topic(parent_id=current_tree().live(optional_number(request.GET, "parent"))), _("New topic"))


@page("topics/<int:pk>/edit/", "topic_edit", Role.LIBRARIAN, methods=["GET", "POST"])
@saved_under(lambda: locks.take(locks.Lock.TOPIC_NAMES))
def edit(request: Request, pk: int) -> HttpResponse:
    tree = current_tree()
    # A form for a topic that was merged or retired meanwhile is refused with its typing still in it.
    if pk not in tree.topics or (tree.live(pk) != pk and request.method != "POST"):
        raise Http404
    return _form(request, tree.topics[pk], _("Edit %(topic)s") % {"topic": tree.name(pk, get_language())})


def _form(request: Request, topic: Topic, title: str) -> HttpResponse:
    form = TopicForm(posted(request), topic)
    if form.is_valid():
        try:
            saved = save_topic(form.changed_topic())
        except REFUSALS as refusal:
            form.add_error(None, translated(str(refusal)))
        else:
            messages.success(request, _("The topic was saved."))
            return redirect("admin:topic", saved.pk)
    parents = current_tree().live_ids(to_numbers(str(form["parent"].value() or "")))
    context = {"form": form, "topic": topic, "parents": parents}
    if topic.pk:
        context["count"] = document_counts.total(document_counts.live().filter(topics__contains=[topic.pk]))
    return show(request, "library/topic_form.html", title, context)


@page("topics/<int:pk>/merge/", "topic_merge", Role.LIBRARIAN, methods=["POST"])
def merge(request: Request, pk: int) -> HttpResponse:
    if not (into := optional_number(request.POST, "into")):
        raise LibraryError(_("Choose the topic to merge it into."))
    count = topic_merging.merge(pk, into, _revision_shown(request))
    message = ngettext(
        "The topics were merged. %(count)d document moved.", "The topics were merged. %(count)d documents moved.", count
    )
    messages.success(request, message % {"count": count})
    return redirect("admin:topic", into)


@page("topics/<int:pk>/retire/", "topic_retire", Role.LIBRARIAN, methods=["POST"])
def retire(request: Request, pk: int) -> HttpResponse:
    count = topic_merging.retire(pk, request.user, _revision_shown(request))
    message = ngettext(
        "The topic was retired, and taken from %(count)d document.",
        "The topic was retired, and taken from %(count)d documents.",
        count,
    )
    messages.success(request, message % {"count": count})
    return redirect("admin:topics")


def _revision_shown(request: Request) -> int | None:
    return optional_number(request.POST, "revision") or None
