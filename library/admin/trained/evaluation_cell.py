"""The documents behind one cell of a confusion matrix, ready to be corrected."""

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

PAGE_SIZE = 20


@page("evaluation/<int:pk>/cell/", "evaluation_cell", Role.LIBRARIAN, methods=["GET", "POST"])
def cell(request: Request, pk: int) -> HttpResponse:
    true, predicted = number(request.GET, "true"), number(request.GET, "predicted")
    trained = get_object_or_404(TrainedModel.objects.defer("evaluation", "details"), pk=pk)
    tree = current_tree(trained.scheme_id)
    if not {true, predicted} <= tree.topics.keys():
        raise Http404
    if request.method == "POST":
        return _correct(request, tree.live(true), predicted, trained.scheme_id)

    if not trained.file:
        active = model_versions.active_model(trained.language, trained.scheme_id)
        cell_of = {"true": true, "predicted": predicted}
        return pruned(
            request, trained, reverse("admin:evaluation_cell", args=[active.pk], query=cell_of) if active else ""
        )
    held_out = model_files.load(trained).held_out
    current = page_of(request, held_out.cell(true, predicted), PAGE_SIZE)
    documents = list(Document.objects.live().named().filter(pk__in=current.object_list).order_by("id"))
    beginnings = snippets(documents, [])

    def corrected(placed: Placed) -> bool:
        then = held_out.true[int((held_out.keys == placed.document_id).argmax())]
        return set(tree.live_ids(then)) != set(placed.topics)

    names = {"true": tree.name(true, get_language()), "predicted": tree.name(predicted, get_language())}
    context = {
        "trained": trained,
        "scheme": trained.scheme,
        "page_obj": current,
        "rows": [
            (placed.document, placed, beginnings[placed.document_id].text, corrected(placed))
            for placed in placements.in_scheme(documents, trained.scheme_id)
        ],
        "gone": len(current) - len(documents),
        "names": names,
        "true": tree.live(true),
        "predicted": tree.live(predicted),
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
