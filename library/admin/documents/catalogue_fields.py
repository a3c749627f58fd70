"""The boxes of the catalogue's forms. Each writes a stored value as text, and reads that text back."""

import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import orjson
from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from classifier.examples import ClassifierError
from classifier.languages import language_code, plain_form
from library.formats.record import Contributor, InLanguage
from library.web.titles import ROLE_TITLES, TYPE_TITLES

_LANGUAGE_MARK = re.compile(r"^\[([a-zA-Z]{2,3}|\?)\] *", re.MULTILINE)


class Text(forms.CharField):
    """Carries the value that was shown, so that only what this librarian changed is written."""

    def __init__(self, rows: int = 0, **options: Any) -> None:
        options.setdefault("widget", forms.Textarea({"rows": rows}) if rows else forms.TextInput())
        super().__init__(required=False, show_hidden_initial=True, **options)

    def written(self, value: Any) -> str:
        return str(value)

    def read(self, text: str) -> Any:
        return text

    def to_python(self, value: Any) -> str:
        return unicodedata.normalize("NFC", (value or "").replace("\r\n", "\n")).strip()

    def clean(self, value: Any) -> Any:
        return self.read(super().clean(value))


class Lines(Text):
    def written(self, value: Any) -> str:
        return "\n".join(value)

    def read(self, text: str) -> Any:
        return [line for line in map(str.strip, text.split("\n")) if line]


class _OfferingTypes(forms.TextInput):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        box = super().render(name, value, {**(attrs or {}), "list": "types"}, renderer)
        options = format_html_join("", '<option value="{}">', ([title] for title in TYPE_TITLES.values()))
        return format_html('{}<datalist id="types">{}</datalist>', box, options)


class Type(Text):
    def __init__(self, **options: Any) -> None:
        super().__init__(widget=_OfferingTypes, **options)

    def written(self, value: Any) -> str:
        return str(TYPE_TITLES.get(value, value))

    def read(self, text: str) -> Any:
        return _stored_name(text, TYPE_TITLES)


class Contributors(Lines):
    def written(self, value: Any) -> str:
        def line(one: Contributor) -> str:
            role = capfirst(str(ROLE_TITLES[one["role"]])) if one["role"] in ROLE_TITLES else one["role"]
            return f"{role}: {one['name']}" if role or ":" in one["name"] else one["name"]

        return "\n".join(map(line, value))

    def read(self, text: str) -> Any:
        found = []
        for line in super().read(text):
            role, name = map(str.strip, line.split(":", 1)) if ":" in line else ("", line)
            if not name:
                raise forms.ValidationError(_("Write a name after “%(role)s:”.") % {"role": role})
            found.append(Contributor(name=name, role=_stored_name(role, ROLE_TITLES)))
        return found


class InLanguages(Text):
    def written(self, value: Any) -> str:
        return "\n".join(f"[{one['language'] or '?'}] {one['text']}" for one in value)

    def read(self, text: str) -> Any:
        parts = ["?", *_LANGUAGE_MARK.split(text)]
        try:
            codes = ["" if mark == "?" else language_code(mark) for mark in parts[::2]]
        except ClassifierError as error:
            raise forms.ValidationError(str(error)) from None
        marked = zip(codes, map(str.strip, parts[1::2]), strict=True)
        return [InLanguage(language=code, text=words) for code, words in marked if words]


class Structured(Text):
    """A number, or anything else that a JSON record held in a field of its own."""

    def written(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def read(self, text: str) -> Any:
        try:
            value = orjson.loads(text)
        except ValueError:
            if not text.startswith(("{", "[")):
                return text
        else:
            if "\\u0000" not in text:
                return value
        raise forms.ValidationError(_("This is not valid JSON. Check its brackets, commas and quotation marks."))


def _stored_name(typed: str, titles: Mapping[str, Any]) -> str:
    """What is stored for a type or role that was typed in the language of the interface, or in English."""
    wanted = plain_form(typed)
    return next((name for name, title in titles.items() if wanted in (name, plain_form(str(title)))), typed)
