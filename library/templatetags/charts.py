"""Charts of an evaluation, drawn on the server. A page that shows them links library/charts.css."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from library.services.trained.confusion import Cell, Confusion, Matrix
from library.templatetags.classmark import percent

if TYPE_CHECKING:  # every process loads the template tags, and this module needs NumPy
    from library.services.trained.coverage import Point

register = template.Library()

MOST_SCORES = 200
_ROOMY = 12  # topics, up to which a heat map has large cells
_LONGEST_LABEL = 32
# The shades of a downloaded picture, which has no stylesheet: by whether the cell is right.
_FILLS = {
    True: ("#dff5f1", "#aee5dc", "#6fcdbf", "#127a71", "#0b5a54"),
    False: ("#fff0de", "#fdd9b0", "#f9b571", "#b8480c", "#86300a"),
}
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


@register.simple_tag
def cell_url(model: int, cell: Cell) -> str:
    return _cell_address(reverse("admin:evaluation_cell", args=[model]), cell, None)


def _cell_address(page: str, cell: Cell, branch: int | None) -> str:
    return f"{page}?true={cell.true}&predicted={cell.predicted}" + ("" if branch is None else f"&under={branch}")


@register.inclusion_tag("library/charts/matrix.html", takes_context=True)
def confusion_matrix(
    context: template.Context, matrix: Matrix, model: int | None = None, shares: bool = False
) -> dict[str, Any]:
    """With the id of a `model` that still has its file, each cell opens the documents behind it."""
    names, sentence = matrix.names, _("%(true)s taken for %(predicted)s: %(count)d (%(share)s)")
    found, roomy = _("%(true)s recognised: %(count)d (%(share)s)"), len(matrix.shown) <= _ROOMY
    page, columns = reverse("admin:evaluation_cell", args=[model]) if model else "", matrix.columns(matrix.shown)

    # Not in the template, which would take ten times as long over 10,000 cells.
    def draw(cell: Cell | None) -> str:
        if cell is None:
            return "<td></td>"
        values = {"true": names[cell.true], "predicted": names[cell.predicted], "count": cell.count}
        title = (found if cell.right else sentence) % {**values, "share": percent(cell.share)}
        text = _value(cell, shares, roomy)
        if page:
            text = format_html('<a href="{}">{}</a>', _cell_address(page, cell, matrix.branch), text)
        kind = "right" if cell.right else "wrong"
        return format_html('<td class="cm-{}-{}" title="{}">{}</td>', kind, cell.shade, title, text)

    rows = [
        (true, names[true], SafeString("".join(draw(matrix.cell(true, other)) for other in columns)))
        for true in matrix.shown
    ]
    return {
        **{"matrix": matrix, "rows": rows, "columns": [names[key] for key in columns], "topics": len(matrix.topics)},
        **{"roomy": roomy, "shares": shares, "query": context["request"].GET},
    }


@register.filter
def figure(figures: Mapping[str, Any], name: str) -> Any:
    """None if it was not measured."""
    return figures.get(name) if figures and figures.get("documents") else None


def _value(cell: Cell, shares: bool, roomy: bool) -> str:
    if not shares:
        return str(cell.count)
    if roomy:
        return percent(cell.share)
    return "<1" if cell.share < 0.005 else f"{100 * cell.share:.0f}"


@register.inclusion_tag("library/charts/scores.html")
def topic_scores(confusion: Confusion, withheld: Mapping[str, str] | None = None) -> dict[str, Any]:
    """`withheld` is a policy's: the topics that always go to review."""
    rows = [
        {**confusion.scores[key], "name": confusion.names[key], "withheld": (withheld or {}).get(str(key))}
        for key in confusion.topics[:MOST_SCORES]
    ]
    return {"rows": rows, "topics": len(confusion.topics)}


def matrix_picture(matrix: Matrix, shares: bool) -> dict[str, Any]:
    """The context of charts/matrix.svg."""
    roomy = len(matrix.shown) <= _ROOMY
    side, places = 56 if roomy else 30, {key: place for place, key in enumerate(matrix.columns(matrix.shown))}
    labels = [_short(matrix.names[key]) for key in places]
    margin = 44 + 7 * max(map(len, labels), default=0)
    cells = [
        {
            "x": margin + side * places[cell.predicted],
            "y": margin + side * places[cell.true],
            "text": _value(cell, shares, roomy),
            "fill": _FILLS[cell.right][cell.shade - 1],
            "ink": "#ffffff" if cell.shade > 3 else "#0f172a",
        }
        for true in matrix.shown
        for predicted in places
        if (cell := matrix.cell(true, predicted))
    ]
    return {
        "labels": [(label, margin + side * place + side // 2) for place, label in enumerate(labels)],
        "cells": cells,
        "side": side,
        "half": side // 2,
        "margin": margin,
        "length": side * len(places),
        "middle": margin + side * len(places) // 2,
        "size": margin + side * len(places) + 12,
        "font": 12 if roomy else 10,
        "title": _("Confusion matrix"),
        "columns_title": _("The model said"),
        "rows_title": _("A person said"),
    }


def _short(name: str) -> str:
    name = _NOT_IN_XML.sub(" ", name)
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"


@register.inclusion_tag("library/charts/curve.svg")
def coverage_curve(points: Sequence["Point"], policy: Mapping[str, Any]) -> dict[str, Any]:
    left, top, width, height = 62, 14, 440, 230
    lowest = min(policy["target"], policy["precision"] or 1, *(point.precision for point in points), 1)
    step = next(step for step in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if 1 - lowest <= 5 * step)
    steps = min(math.floor(round((1 - lowest) / step, 6)) + 1, round(1 / step))

    def x(coverage: float) -> float:
        return round(left + width * coverage, 1)

    def y(precision: float) -> float:
        return round(top + height * (1 - precision) / (steps * step), 1)

    return {
        "line": " ".join(f"{x(point.coverage)},{y(point.precision)}" for point in points),
        "across": [(y(1 - n * step), percent(1 - n * step, int(step < 0.01))) for n in range(steps + 1)],
        "along": [(x(n / 4), percent(n / 4, 0)) for n in range(5)],
        "target": y(policy["target"]),
        "words": {
            "title": _("Precision and coverage"),
            "coverage": _("Share of the documents filed, the surest first"),
            "precision": _("Precision"),
            "target": _("Target"),
        },
        "chosen": (x(policy["coverage"]), y(policy["precision"])) if policy["precision"] is not None else None,
    }
