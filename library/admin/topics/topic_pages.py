"""The tree of topics, each topic's page, and changing them."""

from itertools import islice
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from library.admin.shell import inputs
from library.admin.shell.edit_form import saved_under
from library.admin.shell.inputs import optional_number, page_of, posted, to_numbers
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.admin.topics.keyword_charts import charts_of
from library.admin.topics.topic_facts import facts_of
from library.admin.topics.topic_form import TopicForm
from library.locale.stored import translated
from library.models import Topic, TrainedModel
from library.services.accounts.roles import Role, has_role, visible_to
from library.services.base import locks
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents import document_counts, keyword_profiles
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic, set_barred
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import current_tree
from library.services.trained.confusion import Confusion

PAGE_SIZE = 100
MOST_FOUND = 1000
SUBTOPICS = 60
CONFUSIONS = 5


@page("topics/", "topics", Role.READER)
def topics(request: Request) -> HttpResponse:
    scheme, language, typed = inputs.scheme(request), get_language(), request.GET.get("q", "").strip()[:500]
    tree = current_tree(scheme.pk)
    if typed:
        current = page_of(request, topics_like(typed, tree, language, MOST_FOUND), PAGE_SIZE)
        listed = [(tree.topics[key], 0) for key in current]
    elif under := tree.live(optional_number(request.GET, "under")):
        further = [pk for pk in tree.narrower(under) if tree.topics[pk].parent_id != under]
        below = [*tree.walk(under, language), *((tree.topics[pk], 0) for pk in further)]
        listed = list(current := page_of(request, below, PAGE_SIZE))
    else:
        current = page_of(request, range(tree.live_count()), PAGE_SIZE)
        start = (current.number - 1) * PAGE_SIZE
        listed = list(islice(tree.walk(language=language), start, start + PAGE_SIZE))
    counts = document_counts.by_topic(
        scheme.pk, only=[topic.pk for topic, _depth in listed], **visible_to(request.user).values
    )
    rows = [
        {
            "topic": topic,
            "name": tree.path(topic.pk, language).removeprefix("> ") if typed else topic.name_in(language),
            "others": sorted({topic.name, *topic.names.values()} - {topic.name_in(language)})[:4],
            "indent": range(depth),
            "count": counts[topic.pk],
        }
        for topic, depth in listed
    ]
    context = {
        "scheme": scheme,
        "page_obj": current,
        "rows": rows,
        "query": typed,
        "cut_short": bool(typed) and current.paginator.count == MOST_FOUND,
        "largest": max(counts.values(), default=0) or 1,
        "translated": any(row["others"] for row in rows),
    }
    return show(request, "library/topics.html", _("Topics"), context)


@page("topics/<int:pk>/", "topic", Role.READER)
def topic(request: Request, pk: int) -> HttpResponse:
    topic = get_object_or_404(Topic.objects.select_related("scheme"), pk=pk)
    tree, own_language, visible = current_tree(topic.scheme_id), get_language(), visible_to(request.user)
    if (live := tree.live(pk)) not in (pk, None):
        return redirect("admin:topic", live)
    by_language = document_counts.by_language(topic.scheme_id, topic=pk, **visible.values)
    languages = {code: count for code, count in by_language.most_common() if code}
    language = request.GET.get("language", "")
    if language not in languages:
        language = own_language if own_language in languages else next(iter(languages), "")
    profile = keyword_profiles.profile_of(topic, language, visible)
    counts = document_counts.by_topic(topic.scheme_id, only=tree.narrower(pk), **visible.values)
    children = sorted(tree.narrower(pk), key=lambda child: -counts[child])
    context = {
        "topic": topic,
        "scheme": topic.scheme,
        "facts": facts_of(topic, tree),
        "above": [(broader.pk, broader.name_in(own_language)) for broader in tree.lineage(pk)[:-1]],
        "children": [(child, tree.label(child, own_language), counts[child]) for child in children[:SUBTOPICS]],
        "more_children": len(children) > SUBTOPICS,
        "count": by_language.total(),
        "languages": list(languages.items()),
        "language": language,
        "profile": profile,
        **(charts_of(profile, topic.scheme) if profile else {}),
        **(_scores(topic, language) if has_role(request.user, Role.LIBRARIAN) else {}),
    }
    return show(request, "library/topic.html", tree.name(pk, own_language), context)


def _scores(topic: Topic, language: str) -> dict[str, Any]:
    models = TrainedModel.objects.filter(scheme=topic.scheme_id, language=language, active=True)
    pk, trained = topic.pk, models.defer("details").first()
    if (
        trained is None
        or pk not in (confusion := Confusion(trained.evaluation, get_language(), topic.scheme_id)).scores
    ):
        return {}
    return {
        "trained": trained,
        "score": confusion.scores[pk],
        "withheld": trained.policy["withheld"].get(str(pk)),
        "lost": [(cell, confusion.names[cell.predicted]) for cell in confusion.mistakes(CONFUSIONS, true=pk)],
        "gained": [(cell, confusion.names[cell.true]) for cell in confusion.mistakes(CONFUSIONS, predicted=pk)],
    }


@page("topics/add/", "topic_add", Role.LIBRARIAN, methods=["GET", "POST"])
def add(request: Request) -> HttpResponse:
    scheme = inputs.scheme(request)
    parent = current_tree(scheme.pk).live(optional_number(request.GET, "parent"))
    return _form(request, Topic(scheme=scheme, parent_id=parent), _("New topic"))


@page("topics/<int:pk>/edit/", "topic_edit", Role.LIBRARIAN, methods=["GET", "POST"])
@saved_under(lambda: locks.take(locks.Lock.TOPIC_NAMES))
def edit(request: Request, pk: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=pk)
    # A form for a topic that was merged or retired meanwhile is refused with its typing still in it.
    if topic.retired_at and request.method != "POST":
        raise Http404
    return _form(request, topic, _("Edit %(topic)s") % {"topic": topic.name_in(get_language())})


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
    parents = current_tree(topic.scheme_id).live_ids(to_numbers(str(form["parent"].value() or "")))
    context = {"form": form, "topic": topic, "scheme": topic.scheme, "parents": parents}
    if topic.pk:
        context["count"] = document_counts.by_topic(topic.scheme_id, own=True, only=[topic.pk])[topic.pk]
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
    return redirect(Topic.objects.get(pk=pk).scheme.address(reverse("admin:topics")))


@page("topics/<int:pk>/bar/", "topic_bar", Role.LIBRARIAN, methods=["POST"])
def bar(request: Request, pk: int) -> HttpResponse:
    if (asked := request.POST.get("barred")) not in ("yes", "no"):
        raise inputs.incomplete()
    topic = set_barred(get_object_or_404(Topic, pk=pk), asked == "yes")
    message = _("“%(topic)s” is no longer suggested.") if topic.barred else _("“%(topic)s” may be suggested again.")
    messages.success(request, message % {"topic": topic.name_in(get_language())})
    return back(request, reverse("admin:topic", args=[pk]))


def _revision_shown(request: Request) -> int | None:
    return optional_number(request.POST, "revision") or None
