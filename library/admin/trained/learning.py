"""What a method learned that a person may want to see: WELM's three weights, and the CNN's learning curves."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

from django.utils.formats import number_format
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

FEATURES = {"tf-idf": _("TF-IDF"), "tf": _("Term frequency"), "thematic": _("Thematic words")}
# The plot's edges within the drawing of parts/learning.html.
LEFT, RIGHT, TOP, BOTTOM = 36, 312, 8, 148


@dataclass(frozen=True)
class Chart:
    title: str | Promise
    training: str  # the points of an SVG polyline
    validation: str
    levels: list[tuple[str, str]]  # each grid line's height and label
    epochs: int
    last: tuple[float, float | None]


def learning_of(details: Mapping[str, Any]) -> dict[str, Any]:
    """The context of parts/learning.html; empty for a method that has nothing to show."""
    if weights := details.get("feature_weights"):
        return {"weights": [(title, weights[name]) for name, title in FEATURES.items()], "most": max(weights.values())}
    if curves := details.get("curves"):
        titles = {"accuracy": _("Accuracy"), "loss": _("Loss")}
        return {"charts": [_chart(t, curves[name], curves.get(f"validation_{name}", [])) for name, t in titles.items()]}
    return {}


def _chart(title: str | Promise, training: list[float], validation: list[float]) -> Chart:
    highest = max(1, ceil(max(training + validation)))

    def height(value: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * value / highest:.1f}"

    def points(values: list[float]) -> str:
        values = values * 2 if len(values) == 1 else values  # a line of one point would not be drawn
        step = (RIGHT - LEFT) / max(len(values) - 1, 1)
        return " ".join(f"{LEFT + epoch * step:.1f},{height(value)}" for epoch, value in enumerate(values))

    levels = [(height(highest * part / 4), number_format(highest * part / 4, 2)) for part in range(5)]
    last = (training[-1], validation[-1] if validation else None)
    return Chart(title, points(training), points(validation), levels, len(training), last)
