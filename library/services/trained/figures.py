"""The figures that are stored for a model, and which of them matter in each kind of scheme."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from library.models import MAIN, Kind
from library.services.topics.topic_tree import current_tree
from library.services.trained.confusion import stored_cells

if TYPE_CHECKING:  # every process loads this module, and that one needs NumPy
    from classifier.evaluation.figures import HeldOut

# An evaluation from an earlier release lacks these, and `levels`.
OF_RANKINGS = ("precision_at_1", "precision_at_5", "recall_at_5", "f1_at_5", "ndcg_at_10")


@dataclass(frozen=True)
class Measure:
    name: str  # its key among the figures
    title: Promise
    meaning: Promise | str = ""
    interval: str = ""  # the key of its 95% interval


_MEASURES = {
    Kind.CLASSES: (
        Measure("accuracy", _("Accuracy"), interval="accuracy_interval"),
        Measure("macro_f1", _("Macro F1"), _("every topic counts alike")),
        Measure("micro_f1", _("Micro F1"), _("every label counts alike")),
    ),
    # Two indexers hardly ever give the very same subjects either, so accuracy would say nothing here.
    Kind.SUBJECTS: (
        Measure("ndcg_at_10", _("nDCG@10"), _("how near the top the right subjects stand"), "ndcg_interval"),
        Measure("f1_at_5", _("F1@5"), _("precision and recall in one figure")),
        Measure("precision_at_5", _("Precision at 5"), _("of the first five suggestions are right")),
        Measure("recall_at_5", _("Recall at 5"), _("of a document's subjects are among the first five")),
    ),
}
# For subjects, if a model is too old to have kept its rankings.
_WITHOUT_RANKINGS = (
    Measure("micro_f1", _("Micro F1"), _("every label counts alike")),
    Measure("micro_precision", _("Precision"), _("of the likely subjects are right")),
    Measure("micro_recall", _("Recall"), _("of the subjects are found")),
)


def measures(kind: Kind, *shown: Mapping[str, Any]) -> tuple[Measure, ...]:
    """What to say of the figures that are `shown` together. The first measure is the headline."""
    measured = [figures for figures in shown if figures]
    if kind == Kind.SUBJECTS and measured and all(figures.get("ndcg_at_10") is None for figures in measured):
        return _WITHOUT_RANKINGS
    return _MEASURES[kind]


def levels(kind: Kind, figures: Mapping[str, Any]) -> list[float]:
    """The accuracy at each level, where that is worth showing: for classes in a hierarchy."""
    return figures.get("levels", []) if kind == Kind.CLASSES else []


def complete(figures: Mapping[str, Any]) -> dict[str, Any]:
    """With every key, whichever release stored them."""
    return {**dict.fromkeys([*OF_RANKINGS, "ndcg_interval"]), "levels": [], **figures}


def to_store(held_out: "HeldOut", scheme_id: int = MAIN) -> dict[str, dict[str, Any]]:
    """A model's `figures` and its `evaluation`, which also has each topic's scores and the cells that are not zero."""
    from classifier.evaluation.levels import accuracy_by_level

    tree, evaluation = current_tree(scheme_id), held_out.evaluation()
    true, predicted = held_out.counted(held_out.true), held_out.counted(held_out.predicted)
    levels = accuracy_by_level(true, predicted, tree.lineage_ids)
    figures = {**evaluation.figures(), "levels": levels}
    cells = stored_cells(evaluation)
    return {"figures": figures, "evaluation": {**figures, "topics": list(map(vars, evaluation.topics)), "cells": cells}}
