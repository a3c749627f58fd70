"""A topic's names, place and seed words, as a form."""

import re
from copy import deepcopy
from typing import Any

from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from library.models import Topic
from library.services import tallies
from library.services.topic_tree import tidy
from library.templatetags.classmark import language_title


class TopicForm(forms.Form):
    name = forms.CharField(label=_("Name"), help_text=_("Shown in the languages that have no name of their own."))
    parent = forms.IntegerField(required=False)
    notation = forms.CharField(label=_("Notation"), required=False, help_text=_("A class number, such as 530."))
    uri = forms.CharField(label=_("URI"), required=False)

    def __init__(self, data: QueryDict | None, topic: Topic) -> None:
        super().__init__(data, initial={name: getattr(topic, name) for name in ("name", "notation", "uri")})
        self.topic = topic
        own = [*topic.names, *topic.alternative_names, *topic.seed_words]
        offered = [*(code for code, _name in settings.LANGUAGES), *tallies.languages(), *own]
        self.languages = [code for code in dict.fromkeys(offered) if code]
        for code in self.languages:
            self.fields[f"names_{code}"] = forms.CharField(
                label=_("Name"), required=False, initial=topic.names.get(code)
            )
            self.fields[f"alternative_names_{code}"] = forms.CharField(
                label=_("Other names, one a line"),
                required=False,
                initial="\n".join(topic.alternative_names.get(code, [])),
                widget=forms.Textarea({"rows": 2}),
            )
            self.fields[f"seed_words_{code}"] = forms.CharField(
                label=_("Seed words"),
                required=False,
                initial=", ".join(topic.seed_words.get(code, [])),
                widget=forms.Textarea({"rows": 2}),
            )

    def by_language(self) -> list[tuple[str, list[forms.BoundField]]]:
        names = ("names", "alternative_names", "seed_words")
        return [(language_title(code), [self[f"{name}_{code}"] for name in names]) for code in self.languages]

    def changed_topic(self) -> Topic:
        """A copy, since the topic may be that of a shared tree."""
        topic, values = deepcopy(self.topic), self.cleaned_data
        topic.name, topic.notation, topic.uri = values["name"], values["notation"], values["uri"]
        topic.parent_id = values["parent"]
        topic.names = {code: values[f"names_{code}"] for code in self.languages}
        topic.alternative_names = self._lists("alternative_names", "\n")
        topic.seed_words = self._lists("seed_words", "[,;\n]")
        return topic

    def _lists(self, name: str, separator: str) -> dict[str, Any]:
        typed = {code: map(tidy, re.split(separator, self.cleaned_data[f"{name}_{code}"])) for code in self.languages}
        return {code: kept for code, items in typed.items() if (kept := list(dict.fromkeys(filter(None, items))))}
