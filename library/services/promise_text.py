"""What a model's policy means, in a librarian's words."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from classifier.promise import Policy


def describe_policy(stored: Mapping[str, Any]) -> str:
    policy = Policy.from_json(stored)
    values = {
        "target": f"{100 * policy.target:g}",
        "coverage": round(100 * policy.coverage),
        "evidence": policy.evidence,
        "needed": policy.needed,
    }
    if policy.threshold is not None:
        message = _(
            "About %(coverage)d%% of new documents are archived automatically, at %(target)s%% precision."
        )
    elif policy.needed:
        message = _(
            "Nothing is archived automatically yet: %(evidence)d confirmed documents cannot show %(target)s%% "
            "precision. Confirm about %(needed)d more, or lower the target."
        )
    else:
        message = _(
            "Nothing is archived automatically: even its surest answers are not shown to reach %(target)s%% "
            "precision. Check the doubtful labels, merge topics that overlap, or lower the target."
        )
    return message % values
