"""The figures of the dashboard. They come from stored counts, so they cost the same at any size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property

from django.utils import timezone

from library.models import Document, Filing, Kind, Reason, Scheme, Status, TrainedModel
from library.models.placements import PARTIAL
from library.services.documents import document_counts, timed_counts
from library.services.documents.scheme_kind import kind_of
from library.services.promise.promise_state import Standing, standings
from library.services.trained import figures

DAYS = 14


@dataclass
class Stock:
    """How many documents there are, outside the bin, and how they stand in one scheme."""

    scheme: Scheme
    status: Counter[str] = field(default_factory=Counter)
    filing: Counter[str] = field(default_factory=Counter)
    reason: Counter[str] = field(default_factory=Counter)  # of those in review
    language: Counter[str] = field(default_factory=Counter)
    confirmed: Counter[str] = field(default_factory=Counter)  # by language
    partial: int = 0  # filed by a model at a broader class, or under only some subjects

    @property
    def total(self) -> int:
        return self.status.total()

    @property
    def waiting(self) -> int:
        """For review in this scheme."""
        return self.reason.total()

    @cached_property
    def standings(self) -> dict[str, Standing]:
        return {standing.language: standing for standing in standings(self.scheme.pk)}

    @property
    def reasons(self) -> list[tuple[Reason, int]]:
        return [(Reason(reason), count) for reason, count in self.reason.most_common() if reason]


@dataclass(frozen=True)
class Day:
    date: date
    status: Counter[str]  # where that day's documents are now

    @property
    def total(self) -> int:
        return self.status.total()


@dataclass(frozen=True)
class LanguageState:
    code: str
    documents: int
    confirmed: int
    model: TrainedModel | None
    measures: Sequence[figures.Measure]  # the same for all languages
    levels: list[float]


def stock(scheme: Scheme) -> Stock:
    counts = Stock(scheme)
    for status, filing, reason, language, count in document_counts.groups(scheme.pk):
        counts.status[status] += count
        counts.filing[filing] += count
        counts.language[language] += count
        if filing == Filing.REVIEW and status != Status.FAILED:
            counts.reason[reason] += count
        if reason in PARTIAL:
            counts.partial += count
        if filing == Filing.CONFIRMED:
            counts.confirmed[language] += count
    return counts


def arrivals() -> list[Day]:
    """The last days in the library's time zone, today last."""
    dates = [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(-1, DAYS))]
    days = [Day(day, Counter()) for day in dates[:-1]]
    for found in timed_counts.arrivals([timezone.make_aware(datetime.combine(day, time())) for day in dates]):
        if found.status != Status.TRASHED:
            days[found.period].status[found.status] += found.documents
    return days


def languages(counts: Stock) -> list[LanguageState]:
    """Each language that has documents or a model, the largest first."""
    active = TrainedModel.objects.filter(scheme=counts.scheme, active=True).defer("evaluation", "details")
    models, kind = {model.language: model for model in active}, kind_of(counts.scheme)
    measures = figures.measures(kind, *(model.figures for model in models.values()))
    states = []
    for code in sorted({*counts.language, *models} - {""}, key=lambda code: (-counts.language[code], code)):
        model = models.get(code)
        levels = figures.levels(kind, model.figures) if model else []
        shown = measures if kind == Kind.SUBJECTS else measures[:1]
        states.append(LanguageState(code, counts.language[code], counts.confirmed[code], model, shown, levels))
    return states


def latest(status: Status | None = None, count: int = 6) -> list[Document]:
    documents = Document.objects.filter(status=status) if status else Document.objects.live()
    return list(documents.named().prefetch_related("spot_check").order_by("-id")[:count])
