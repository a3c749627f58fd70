"""Forms for what several people may edit at one time. Neither's typing is lost."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.utils.functional import cached_property
from django.utils.translation import gettext as _

from library.admin.shell.inputs import incomplete
from library.admin.shell.pages import View

SHOWN = "shown"


def saved_under(lock: Callable[[], object]) -> Callable[[View], View]:
    """For the view of an `EditForm`: `lock` keeps others from writing between its reading and its saving."""

    def decorate(view: View) -> View:
        @wraps(view)
        def locked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if request.method != "POST":
                return view(request, **arguments)
            with transaction.atomic():
                lock()
                return view(request, **arguments)

        return locked

    return decorate


class EditForm(forms.Form):
    """Its `initial` is what is stored now, and it carries what was stored when it was shown.

    If the two differ it is not valid, and then holds the other person's changes with this one's on top.
    """

    shown = forms.CharField(widget=forms.HiddenInput, required=False)

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        return json.dumps(self.stored) if field_name == SHOWN else super().get_initial_for_field(field, field_name)

    @cached_property
    def stored(self) -> dict[str, str]:
        fields = {name: field for name, field in self.fields.items() if name != SHOWN}
        return {name: _text(field.prepare_value(self[name].initial)) for name, field in fields.items()}

    @cached_property
    def as_shown(self) -> dict[str, str]:
        """Empty if the form was not sent from its page."""
        try:
            return {name: str(value) for name, value in json.loads(self.data.get(SHOWN) or "{}").items()}
        except (ValueError, AttributeError):
            raise incomplete() from None

    def combine(self, name: str, shown: str, theirs: str, mine: str) -> str | None:
        """A value that holds both people's changes to one field, if there can be one."""
        return None

    def in_words(self, name: str, value: str) -> str:
        choices = {str(key): str(label) for key, label in getattr(self.fields[name], "choices", [])}
        return choices.get(value, value)

    def full_clean(self) -> None:
        clashes = self._put_on_top() if self.as_shown else None
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop(SHOWN, None)
        if clashes is None:
            return
        notice = _(
            "Somebody else changed this in the meantime, so nothing was saved. "
            "The form now holds their changes, with yours on top. Check it and save again."
        )
        self.add_error(None, notice)
        for name in clashes:
            theirs = self.in_words(name, self.stored[name])
            self.add_error(name, _("They wrote: %(value)s") % {"value": theirs} if theirs else _("They emptied this."))

    def _put_on_top(self) -> list[str] | None:
        """Returns the fields in which their value gave way, or None if saving undoes nothing of anybody's."""
        values, clashes, overtaken = {}, [], False
        for name, theirs in self.stored.items():
            shown, mine = self.as_shown.get(name, ""), _text(self[name].data)
            values[name] = mine
            if theirs in (shown, mine):
                continue
            overtaken = True
            if (both := theirs if mine == shown else self.combine(name, shown, theirs, mine)) is None:
                clashes.append(name)
            else:
                values[name] = both
        if not overtaken:
            return None
        self.data = {**values, SHOWN: json.dumps(self.stored)}
        return clashes


def _text(value: object) -> str:
    """As a browser would send it."""
    if isinstance(value, bool):
        return "on" if value else ""
    return "" if value is None else str(value).replace("\r\n", "\n").strip()
