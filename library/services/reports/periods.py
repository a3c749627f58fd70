"""The days that a report covers, and the steps into which it divides them."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.services.base.errors import LibraryError

USUAL_DAYS = 30
MOST_STEPS = 1100
YEARS = range(1900, 3000)


class Unit(models.TextChoices):
    DAY = "day", gettext_lazy("Day")
    WEEK = "week", gettext_lazy("Week")
    MONTH = "month", gettext_lazy("Month")
    YEAR = "year", gettext_lazy("Year")


@dataclass(frozen=True)
class Period:
    """Whole days in the library's time zone, the last included."""

    first: date
    last: date
    unit: Unit
    days: list[date]  # the first of each step


def period_of(first: date | None = None, last: date | None = None, unit: str | None = None) -> Period:
    if any(day and day.year not in YEARS for day in (first, last)):
        raise LibraryError(_("Write the year with four digits, from 1900 to 2999."))
    last = last or max(timezone.localdate(), first or date.min)
    first = first or last - timedelta(days=USUAL_DAYS - 1)
    if first > last:
        raise LibraryError(_("The period ends before it begins. Change one of its dates."))
    length = (last - first).days
    fitting = Unit.DAY if length < 35 else Unit.WEEK if length < 183 else Unit.MONTH if length < 1100 else Unit.YEAR
    unit = Unit(unit or fitting)
    days = [first]
    while (following := _next(days[-1], unit)) <= last:
        days.append(following)
        if len(days) > MOST_STEPS:
            message = _("A report has at most %(most)s rows. Choose a shorter period, or longer steps.")
            raise LibraryError(message % {"most": MOST_STEPS})
    return Period(first, last, unit, days)


def _next(day: date, unit: Unit) -> date:
    match unit:
        case Unit.DAY:
            return day + timedelta(days=1)
        case Unit.WEEK:  # it begins on Monday
            return day + timedelta(days=7 - day.weekday())
        case Unit.MONTH:
            return (day.replace(day=1) + timedelta(days=31)).replace(day=1)
    return date(day.year + 1, 1, 1)
