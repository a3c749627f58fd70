"""On a document's page: where it is filed in each scheme and why, and changing that."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.examples import Text
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back
from library.models import Document, Kind, Placed, Scheme, TrainedModel
from library.services.accounts.roles import Role
from library.services.documents import labels, placements
from library.services.documents.scheme_kind import kind_of
from library.services.documents.visibility import Visibility
from library.services.promise import spot_checks
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree
from library.services.trained.explanations import Question, Reasons, Why, explain
from library.services.trained.suggestions import live_ranking
from library.templatetags.classmark import topics_field


@dataclass(frozen=True)
class Filed:
    """A document in one scheme, as far as whoever looks at it may know."""

    scheme: Scheme
    placed: Placed | None = None  # None while it waits for a spot check
    topics: Sequence[int] = ()  # its label or else, for a librarian, the suggestion
    ranking: Sequence[tuple[str, float, Reasons | None]] = ()
    why: Why = field(default_factory=Why)
    of_subjects: bool = False


def filings(document: Document, schemes: Sequence[Scheme], text: Text, visible: Visibility) -> list[Filed]:
    """A reader is told only of the schemes in which it has topics."""
    found, for_librarian = [], visible.is_staff
    for scheme in schemes:
        [placed] = placements.in_scheme([document], scheme.pk)
        of_subjects = for_librarian and kind_of(scheme) == Kind.SUBJECTS
        if for_librarian and spot_checks.is_open(placed):
            found.append(Filed(scheme, of_subjects=of_subjects))
        elif for_librarian or placed.topics:
            tree = current_tree(scheme.pk)
            # One click must not make a model's partial label a person's whole one.
            whole = placed.topics and not (for_librarian and placed.partial)
            topics = placed.topics if whole else tree.suggestible(placed.suggested)
            scores = dict(live_ranking(placed.ranking, tree)) if for_librarian else {}
            if scores:  # the page only names the model, whose evaluation is large
                models = TrainedModel.objects.defer("evaluation", "details")
                placed.model = models.filter(pk=placed.model_id or 0).first()
            question = Question(text, document.language, topics, document.pk, ranked=list(scores))
            [why] = (
                [Why()] if document.withheld else explain([question], tree=tree, scheme_id=scheme.pk, visible=visible)
            )
            ranking = [(tree.label(key, get_language()), score, why.reasons.get(key)) for key, score in scores.items()]
            found.append(Filed(scheme, placed, topics, ranking, why, of_subjects))
    return found


@page("documents/<int:pk>/topics/", "document_topics", Role.LIBRARIAN, methods=["POST"])
def confirm(request: Request, pk: int) -> HttpResponse:
    """Saves the scheme whose button was pressed, and any other whose topics were changed on the page."""
    document, form = get_object_or_404(Document, pk=pk), request.POST
    pressed, revision, schemes = inputs.scheme(request), inputs.number(form, "revision"), all_schemes()
    saved = []
    with transaction.atomic():
        for scheme in schemes:
            name = topics_field(scheme)
            topics = inputs.numbers(form, name)
            if scheme == pressed or (topics and set(topics) != set(inputs.numbers(form, f"shown-{name}"))):
                labels.confirm(document, topics, request.user, revision=revision, scheme_id=scheme.pk)
                revision = document.revision
                saved.append(scheme.name)
    in_schemes = _("The topics were saved in: %(schemes)s.") % {"schemes": ", ".join(saved)}
    messages.success(request, in_schemes if len(schemes) > 1 else _("The topics were saved."))
    return back(request)
