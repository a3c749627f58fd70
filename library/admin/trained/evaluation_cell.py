"""The documents behind one cell of a confusion matrix, ready to be corrected."""

from typing import NamedTuple

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from library.admin.shell.inputs import incomplete, number, page_of
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.trained.evaluation import pruned
from library.models import Document, Placed, TrainedModel
from library.services.accounts.roles import Role
from library.services.documents import labels, placements
from library.services.promise import model_versions
from library.services.search.search_snippets import snippets
from library.services.topics.topic_tree import current_tree
from library.services.trained import model_files
from library.services.trained.confusion import ELSEWHERE, folding

PAGE_SIZE = 20


class Row(NamedTuple):
    document: Document
    placed: Placed
    beginning: str
    corrected: bool
    true: int | None  # None if it was retired since
    predicted: int | None
    names: list[str]  # of those two


@page("evaluation/<int:pk>/cell/", "evaluation_cell", Role.LIBRARIAN, methods=["GET", "POST"])
def cell(request: Request, pk: int) -> HttpResponse:
    """With `under`, the cell is one of a folded matrix, so each document has its own two topics."""
    asked = request.POST if "true" in request.POST else request.GET
    true, predicted = number(asked, "true"), number(asked, "predicted")
    trained = get_object_or_404(TrainedModel.objects.defer("evaluation", "details"), pk=pk)
    tree, language = current_tree(trained.scheme_id), get_language()
    if true not in tree.topics or not (predicted in tree.topics or (predicted == ELSEWHERE and "under" in asked)):
        raise Http404
    if request.method == "POST":
        return _correct(request, tree.live(true), predicted, trained.scheme_id)

    if not trained.file:
        active = model_versions.active_model(trained.language, trained.scheme_id)
        return pruned(
            request, trained, reverse("admin:evaluation_cell", args=[active.pk], query=asked) if active else ""
        )
    held_out, fold = (
        model_files.load(trained).held_out,
        folding(tree, number(asked, "under")) if "under" in asked else int,
    )
    current = page_of(request, held_out.in_cells(lambda *own: tuple(map(fold, own)) == (true, predicted)), PAGE_SIZE)
    answers = {key: own for key, *own in current}
    documents = list(Document.objects.live().named().filter(pk__in=answers).order_by("id"))
    beginnings = snippets(documents, [])

    def row(placed: Placed) -> Row:
        key = placed.document_id
        then, own = held_out.true[int((held_out.keys == key).argmax())], answers[key]
        corrected = set(tree.live_ids(then)) != set(placed.topics)
        names = [tree.label(topic, language) for topic in own] if "under" in asked else tree.names(own, language)
        return Row(
            placed.document, placed, beginnings[key].text, corrected, tree.live(own[0]), tree.live(own[1]), names
        )

    names = {
        "true": tree.name(true, language),
        "predicted": tree.name(predicted, language) if predicted else _("Elsewhere"),
    }
    context = {
        "trained": trained,
        "scheme": trained.scheme,
        "page_obj": current,
        "rows": list(map(row, placements.in_scheme(documents, trained.scheme_id))),
        "gone": len(current) - len(documents),
        "names": names,
    }
    title = _("%(true)s, recognised") if true == predicted else _("%(true)s taken for %(predicted)s")
    return show(request, "library/evaluation_cell.html", title % names, context)


def _correct(request: Request, true: int | None, predicted: int, scheme_id: int) -> HttpResponse:
    if (action := request.POST.get("action")) not in ("keep", "move", "add"):
        raise incomplete()
    document = get_object_or_404(Document.objects.named(), pk=number(request.POST, "document"))
    [placed] = placements.in_scheme([document], scheme_id)
    topics = [topic for topic in placed.topics if action != "move" or topic != true]
    topics += [] if action == "keep" else [predicted]
    labels.confirm(document, topics, request.user, revision=number(request.POST, "revision"), scheme_id=scheme_id)
    [placed] = placements.in_scheme([document], scheme_id)
    names = {
        "document": str(document)[:100],
        "topics": ", ".join(current_tree(scheme_id).names(placed.topics, get_language())),
    }
    messages.success(request, _("“%(document)s” is filed under %(topics)s.") % names)
    return redirect(f"{request.get_full_path()}#document-{document.pk}")
