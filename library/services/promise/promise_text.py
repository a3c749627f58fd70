"""What a model's policy means, in a librarian's words."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from classifier.model.policy import Policy
from library.models import Tightening, TrainedModel


def describe_policy(stored: Mapping[str, Any]) -> str:
    policy = Policy.from_json(stored)
    values = {
        "target": f"{100 * policy.target:g}",
        "coverage": round(100 * policy.coverage),
        "evidence": policy.evidence,
        "needed": policy.needed,
        "broader": round(100 * policy.broader.coverage) if policy.broader else 0,
    }
    if policy.archives and policy.per_subject:
        message = _("About %(coverage)d%% of new documents get subjects automatically, at %(target)s%% precision.")
    elif policy.broader:
        message = _(
            "About %(coverage)d%% of new documents are archived automatically, at %(target)s%% precision. "
            "That includes %(broader)d%% at a broader class."
        )
    elif policy.archives:
        message = _("About %(coverage)d%% of new documents are archived automatically, at %(target)s%% precision.")
    elif policy.needed:
        message = _(
            "Nothing is archived automatically yet: %(evidence)d confirmed documents cannot show %(target)s%% "
            "precision. Confirm about %(needed)d more, or lower the target."
        )
    elif policy.per_subject:
        message = _(
            "No subject is assigned automatically: even the surest are not shown to reach %(target)s%% precision. "
            "Indexers seldom agree so well either. Settings shows what a lower target would assign."
        )
    else:
        message = _(
            "Nothing is archived automatically: even its surest answers are not shown to reach %(target)s%% "
            "precision. Check the doubtful labels, merge topics that overlap, or lower the target."
        )
    return message % values


def describe_model(trained: TrainedModel) -> str:
    if not Policy.from_json(trained.policy).archives and Policy.from_json(trained.planned).archives:
        return _("Nothing is archived automatically, because spot checks showed filing to be under the target.")
    return describe_policy(trained.policy)


def describe_weakness(trained: TrainedModel) -> str:
    """What a person should know before trusting a model, or nothing. Every face that activates one says it."""
    if trained.outdated:
        return _(
            "Version %(version)d was trained by an earlier release, whose figures can be much too high. "
            "Train again to measure it rightly."
        ) % {"version": trained.version}
    baseline = trained.details.get("baseline")
    if not (baseline and baseline["lost"]):
        return ""
    message = _(
        "Version %(version)d is worse than a plain baseline: of %(documents)d documents that it had not trained on, "
        "it got %(right)d right and the baseline %(plain_right)d. Try another method, or check the doubtful labels."
    )
    return message % {"version": trained.version, **baseline}


def describe_tightening(limit: Tightening, *, per_subject: bool = False) -> str:
    found = _(
        "Only %(right)d of %(checked)d spot checks were right, which shows filing to be under its %(target)s%% target."
    )
    if per_subject:
        found = _(
            "Only %(right)d of %(checked)d subjects in spot checks were right, which is under the %(target)s%% target."
        )
    if limit.floor is None:
        effect = _("Automatic filing has stopped.")
    else:
        effect = _("Filing was tightened: only the surest %(kept)d%% of what was archived before still is.")
    values = {"right": limit.right, "checked": limit.checked, "target": f"{100 * limit.target:g}"}
    return f"{found % values} {effect % {'kept': round(100 * limit.kept)}}"


def describe_rejection(trained: TrainedModel) -> str:
    contest = trained.details["contest"]
    if contest.get("measure") in ("ndcg_at_10", "f1"):
        message = _(
            "Version %(version)d was not put to use: on %(documents)d documents that neither had trained on, its "
            "suggestions scored %(score)s and the active model's %(score_before)s. Some recent labels may be wrong."
        )
        scores = {name: f"{100 * contest[name]:.1f}" for name in ("score", "score_before")}
        return message % {"version": trained.version, **contest, **scores}
    message = _(
        "Version %(version)d was not put to use: of %(documents)d documents that neither had trained on, it got "
        "%(right)d right and the active model %(right_before)d. Some recent labels may be wrong."
    )
    return message % {"version": trained.version, **contest}
