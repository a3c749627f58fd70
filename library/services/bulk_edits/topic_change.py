"""Adding, removing and replacing topics in one scheme.

The new label's source is `bulk`: models learn from it and no import replaces it, but it is no evidence of precision and
answers no spot check. Its documents were chosen by a search or by a model's own answers, and nobody read them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models import QuerySet, prefetch_related_objects
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from library.models import (
    MAIN,
    BulkEdit,
    BulkEditRow,
    BulkOutcome,
    Document,
    Filing,
    Label,
    LabelSource,
    Placed,
    Priority,
    Reason,
    Scheme,
    Stage,
)
from library.services.base import work
from library.services.base.errors import LibraryError
from library.services.bulk_edits.changes import Change, Effect, Step
from library.services.documents import labels, placements
from library.services.promise import spot_checks
from library.services.review import review_labels
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained import doubtful_labels


class TopicAction(models.TextChoices):
    ADD = "add_topics", gettext_lazy("Add topics")
    REMOVE = "remove_topics", gettext_lazy("Remove topics")
    REPLACE = "replace_topics", gettext_lazy("Replace a topic")
    SET = "set_topics", gettext_lazy("Replace all topics")


@dataclass(frozen=True)
class TopicChange(Change):
    action: str
    topics: Sequence[int]
    by: Sequence[int] = ()  # what takes their place
    scheme_id: int = MAIN
    spare_automatic: bool = False  # leave alone what a model filed

    @property
    def target(self) -> dict[str, Any]:
        return {"scheme_id": self.scheme_id}

    def check(self) -> None:
        tree = current_tree(self.scheme_id)
        if not self.topics:
            raise LibraryError(_("Choose at least one topic."))
        if self.action == TopicAction.REPLACE and not self.by:
            raise LibraryError(_("Choose the topic that is to take its place."))
        if not all(map(tree.live, [*self.topics, *self.by])):
            raise LibraryError(_("One of the topics was retired or does not exist. Choose another."))
        if {*self.topics} == {*self.by}:
            raise LibraryError(_("A topic cannot be replaced by itself. Choose another."))

    def describe(self) -> str:
        sentence = {
            TopicAction.ADD: _("Add %(topics)s"),
            TopicAction.REMOVE: _("Remove %(topics)s"),
            TopicAction.REPLACE: _("Replace %(topics)s by %(others)s"),
            TopicAction.SET: _("Replace all topics by %(topics)s"),
        }[TopicAction(self.action)] % {"topics": self.show(self.topics), "others": self.show(self.by)}
        further = None if self.scheme_id == MAIN else Scheme.objects.filter(pk=self.scheme_id).first()
        return f"{further.name}: {sentence}" if further else sentence

    def show(self, value: Any) -> str:
        tree = current_tree(self.scheme_id)
        return "; ".join(tree.label(topic, get_language()) for topic in value)

    def plan(self, documents: Sequence[Document], edit: BulkEdit) -> list[Step]:
        tree, placed = current_tree(self.scheme_id), placements.in_scheme(documents, self.scheme_id)
        prefetch_related_objects([own.document for own in placed if own.filing == Filing.AUTOMATIC], "spot_check")
        newer = self._labelled_since(documents, edit)
        return [self._step(own, tree, newer[own.document_id]) for own in placed]

    def _labelled_since(self, documents: Sequence[Document], edit: BulkEdit) -> dict[int, set[str]]:
        """By document, the sources of the labels that it got after the preview."""
        history = Label.objects.filter(document_id__in_array=[document.pk for document in documents])
        since = history.filter(scheme=self.scheme_id, created_at__gt=edit.created_at)
        given = list(since.values_list("document_id", "source", "topics"))
        # An earlier bulk edit that was still running is meant to be built on.
        earlier = BulkEditRow.objects.filter(
            document_id__in_array=[key for key, source, _topics in given if source == LabelSource.BULK],
            edit_id__lt=edit.pk,
            edit__change__contains=self.target,
            outcome=BulkOutcome.CHANGED,
        )
        expected = {
            (row.document_id, LabelSource.BULK, *(row.after or ())) for row in earlier.only("document", "after")
        }
        sources = defaultdict(set)
        for key, source, topics in given:
            if (key, source, *topics) not in expected:
                sources[key].add(source)
        return sources

    def _step(self, placed: Placed, tree: TopicTree, newer: set[str]) -> Step:
        if self.spare_automatic and placed.filing == Filing.AUTOMATIC:
            return Step(placed.document, BulkOutcome.UNCHANGED)
        # Taking the model's known mistakes out of the sample would flatter it. They are left whether or not they have
        # the topic, which would give the hidden answer away.
        if spot_checks.is_open(placed):
            return Step(placed.document, BulkOutcome.SPOT_CHECK)
        after = self._topics_for(placed, tree)
        if {*after} == {*placed.topics}:
            return Step(placed.document, BulkOutcome.UNCHANGED)
        accepts = placed.filing == Filing.AUTOMATIC and {*after} - {*self._given(tree)}
        # A model's newer label may be overruled, but not accepted: the preview did not show it.
        if newer - {LabelSource.MODEL} or (newer and accepts):
            return Step(placed.document, BulkOutcome.NEWER)
        applies = {
            Effect.ACCEPTS: accepts,
            Effect.FILES: not placed.topics,
            Effect.EMPTIES: not after,
            Effect.ENDS_EVIDENCE: placed.filing == Filing.CONFIRMED
            and placed.label_source != LabelSource.BULK
            and after,
        }
        effects = [effect for effect, holds in applies.items() if holds]
        return Step(placed.document, BulkOutcome.CHANGED, placed.topics, after, effects)

    def _given(self, tree: TopicTree) -> list[int]:
        return tree.live_ids(self.topics if self.action in (TopicAction.ADD, TopicAction.SET) else self.by)

    def _topics_for(self, placed: Placed, tree: TopicTree) -> list[int]:
        named, given = tree.live_ids(self.topics), self._given(tree)
        if self.action == TopicAction.SET:
            return given
        if self.action != TopicAction.ADD:
            return tree.live_ids(new for old in placed.topics for new in (given if old in named else [old]))
        # A broader class only stood in for the one that the model could not tell.
        refined = set().union(*map(tree.with_broader, given)) if placed.partial == Reason.BROADER_CLASS else set()
        return tree.live_ids([*(topic for topic in placed.topics if topic not in refined), *given])

    def apply(self, steps: Sequence[Step], edit: BulkEdit, user: User | None) -> list[dict[str, Any]]:
        documents = [step.document for step in steps]
        doubts = doubtful_labels.still_open(self.scheme_id).filter(document_id__in_array=[own.pk for own in documents])
        doubted = set(doubts.values_list("document_id", flat=True))
        emptied = [step.document for step in steps if not step.after]
        filings = dict(self._filings([own.pk for own in emptied]).values_list("document_id", "pk"))
        earlier = [
            {
                "value": own.topics,
                "label": review_labels.as_it_stands(own, doubted=own.document_id in doubted),
                "filing": filings.get(own.document_id),
            }
            for own in placements.in_scheme(documents, self.scheme_id)
        ]
        given = {step.document.pk: step.after for step in steps if step.after}
        labels.confirm_many(given, user, source=LabelSource.BULK, scheme_id=self.scheme_id)
        labels.take_away(emptied, user, self.scheme_id)
        return earlier

    def undo(self, rows: Sequence[BulkEditRow], edit: BulkEdit, user: User | None) -> list[BulkEditRow]:
        tree = current_tree(self.scheme_id)
        placed = placements.in_scheme([row.document for row in rows], self.scheme_id)
        standing = [row for row, own in zip(rows, placed, strict=True) if _is_as_left(own, tree.live_ids(row.after))]
        review_labels.take_back([(row.document, [row.before["label"]]) for row in standing], user)
        self._restore_filings({row.document_id: key for row in standing if (key := row.before.get("filing"))})
        # Filing passed these over while they had a person's label.
        unfiled = [row.document_id for row in standing if row.before["label"]["filing"] == Filing.UNFILED]
        work.request_ids(unfiled, Stage.FILING, Priority.AGAIN)
        return standing

    def _filings(self, ids: Sequence[int]) -> QuerySet[Label]:
        return Label.objects.filter(document_id__in_array=ids, scheme=self.scheme_id, is_filing=True)

    def _restore_filings(self, filed_by: dict[int, int]) -> None:
        """Otherwise reports would count a document whose last topic is put back as filed today."""
        undoings = dict(self._filings(list(filed_by)).values_list("pk", "document_id"))
        Label.objects.filter(pk__in_array=list(undoings)).update(is_filing=False)
        Label.objects.filter(pk__in_array=[filed_by[key] for key in undoings.values()]).update(is_filing=True)


def _is_as_left(placed: Placed, topics: list[int]) -> bool:
    if not topics:
        return not placed.topics
    return placed.label_source == LabelSource.BULK and {*placed.topics} == {*topics}
