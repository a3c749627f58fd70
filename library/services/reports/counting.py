"""A period's report: what came in, who filed it, how precise the models were, and the reviews that they saved.

Arrivals and filings come from `timed_counts`, so only the bin and the reviews are read.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import OuterRef, Subquery
from django.utils import timezone
from django.utils.translation import gettext_lazy

from library.models import MAIN, CheckRound, Label, LabelSource, Scheme, Status
from library.models.labels import CORRECTIONS
from library.services.documents import timed_counts
from library.services.promise import spot_checks
from library.services.promise.spot_checks import Measure
from library.services.reports.periods import Period, Unit
from library.services.topics.topic_tree import current_tree

# Who filed a document. Another tool's guess came with an import, and a spot check is a review.
FILERS = {
    "model": gettext_lazy("A model"),
    "review": gettext_lazy("A librarian, one by one"),
    "bulk": gettext_lazy("A librarian, in bulk"),
    "import": gettext_lazy("Came with its topics"),
}

_PLACE = "width_bucket(filing.created_at, %(starts)s::timestamptz[]) - 1"
_IS_FILING = """
    filing.is_filing AND filing.scheme_id = %(scheme)s
    AND filing.created_at >= %(start)s AND filing.created_at < %(end)s
"""
_BINNED = f"""
    SELECT {_PLACE}, filing.scheme_id, filing.source, filing.user_id, filing.model_id IS NOT NULL, -count(*)
    FROM library_label filing JOIN library_document document ON document.id = document_id
    WHERE {_IS_FILING} AND status = '{Status.TRASHED}' GROUP BY 1, 2, 3, 4, 5
"""
# Models' filings that a librarian has since reviewed, unless that was undone, and who did so first.
_CHECKED = f"""
    SELECT place, user_id, count(*) FROM (
        SELECT DISTINCT ON (filing.id) {_PLACE} AS place, review.user_id
        FROM library_label review
        JOIN library_label filing ON filing.document_id = review.document_id AND filing.id < review.id
        JOIN library_document document ON document.id = review.document_id AND status <> '{Status.TRASHED}'
        WHERE review.source IN {CORRECTIONS} AND review.scheme_id = %(scheme)s AND review.created_at >= %(start)s
          AND NOT review.is_filing AND {_IS_FILING} AND filing.model_id IS NOT NULL
          AND NOT EXISTS (
              SELECT FROM library_label later WHERE later.document_id = review.document_id AND later.id > review.id
              AND later.scheme_id = review.scheme_id AND later.source = '{LabelSource.MODEL}'
          )
        ORDER BY filing.id, review.id
    ) checked GROUP BY 1, 2
"""


@dataclass
class Figures:
    """Of some days. Documents in the bin are left out, but for their spot checks."""

    first: date
    last: date
    status: Counter[str] = field(default_factory=Counter)  # where those that came in are now
    language: Counter[str] = field(default_factory=Counter)
    filed: Counter[str] = field(default_factory=Counter)  # by `FILERS`
    reviewed_later: int = 0  # of the models' filings
    checked: int = 0  # of the models' filings or, if they are subjects, of each
    right: int = 0

    @property
    def received(self) -> int:
        return self.status.total()

    @property
    def reviews_saved(self) -> int:
        return self.filed["model"] - self.reviewed_later

    @property
    def precision(self) -> float | None:
        return self.right / self.checked if self.checked else None


@dataclass
class Person:
    name: str  # empty for a command, the watched folder, or an account that is gone
    filed: Counter[str] = field(default_factory=Counter)
    reviewed_later: int = 0


@dataclass(frozen=True)
class Report:
    scheme: Scheme
    unit: Unit
    total: Figures
    steps: list[Figures]
    people: list[Person]
    measures: list[Measure]  # for each language and each promise that was made for it


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))


def report(period: Period, scheme_id: int = MAIN) -> Report:
    one_day = timedelta(days=1)
    ends = [*period.days[1:], period.last + one_day]
    steps = [Figures(first, end - one_day) for first, end in zip(period.days, ends, strict=True)]
    total, starts = Figures(period.first, period.last), [_midnight(day) for day in period.days]
    asked = {"starts": starts, "start": starts[0], "end": _midnight(ends[-1]), "scheme": scheme_id}
    people: dict[int | None, Person] = defaultdict(lambda: Person(""))

    bounds = [*starts, _midnight(ends[-1])]
    for place, status, language, count in timed_counts.arrivals(bounds):
        for figures in (total, steps[place]) if status != Status.TRASHED else ():
            figures.status[status] += count
            figures.language[language] += count
    filings = [own for own in timed_counts.filings(bounds) if own.scheme_id == scheme_id]
    for place, _scheme_id, source, user, by_our_model, count in (*filings, *_rows(_BINNED, asked)):
        filer = _filer(source, by_our_model=by_our_model)
        for own in (total, steps[place]) if filer == "model" else (total, steps[place], people[user]):
            own.filed[filer] += count
    for place, user, count in _rows(_CHECKED, asked):
        for own in (total, steps[place], people[user]):
            own.reviewed_later += count

    measures: dict[tuple[str, bool, float], Measure] = {}
    for of_round, check, filed_at, answer in _answers(starts[0], _midnight(ends[-1]), scheme_id):
        measure = measures.setdefault(
            (of_round.language, of_round.per_subject, of_round.target), Measure(of_round, [], [])
        )
        measure.answers.append(answer)
        measure.checks.append(check)  # type: ignore[attr-defined]
        for figures in (total, steps[bisect_right(starts, filed_at) - 1]):
            figures.checked += 1
            figures.right += answer[1]

    for key, name in User.objects.filter(pk__in=people.keys() - {None}).values_list("pk", "username"):
        people[key].name = name
    active = [person for person in people.values() if person.filed.total() or person.reviewed_later]
    active.sort(key=lambda person: (-person.filed.total() - person.reviewed_later, person.name))
    scheme = Scheme.objects.get(pk=scheme_id)
    return Report(scheme, period.unit, total, steps, active, [measures[key] for key in sorted(measures)])


def _filer(source: str, *, by_our_model: bool) -> str:
    if source == LabelSource.MODEL:
        return "model" if by_our_model else "import"
    return "review" if source in CORRECTIONS else source


def _rows(statement: str, values: dict[str, Any]) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def _answers(
    start: datetime, end: datetime, scheme_id: int
) -> Iterator[tuple[CheckRound, int, datetime, tuple[float, bool]]]:
    """The spot checks of what the models filed in the period, whenever they were answered."""
    by_model = Label.objects.filter(document=OuterRef("document"), scheme=scheme_id, source=LabelSource.MODEL)
    filed_at = Subquery(by_model.filter(user=None).order_by("-id").values("created_at")[:1])
    checks = spot_checks.answered(scheme_id).annotate(filed_at=filed_at).filter(filed_at__gte=start, filed_at__lt=end)
    tree = current_tree(scheme_id)
    for check in checks.select_related("round"):
        for answer in spot_checks.judged(check, check.given, tree):  # type: ignore[attr-defined]
            yield check.round, check.pk, check.filed_at, answer
