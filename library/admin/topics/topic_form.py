"""A topic's names, place and seed words, as a form."""

import re
from copy import deepcopy

from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from library.admin.shell.edit_form import EditForm
from library.models import Topic
from library.services.documents import document_counts
from library.services.topics.topic_tree import current_tree, tidy
from library.templatetags.classmark import language_title

# The fields that hold lists: what separates their items as typed, and as shown.
LISTS = {"alternative_names": ("\n", "\n"), "seed_words": ("[,;\n]", ", ")}


class TopicForm(EditForm):
    name = forms.CharField(label=_("Name"), help_text=_("Shown in the languages that have no name of their own."))
    parent = forms.IntegerField(required=False)
    notation = forms.CharField(label=_("Notation"), required=False, help_text=_("A class number, such as 530."))
    uri = forms.CharField(label=_("URI"), required=False)

    def __init__(self, data: QueryDict | None, topic: Topic) -> None:
        initial = {name: getattr(topic, name) for name in ("name", "notation", "uri")}
        super().__init__(data, initial={**initial, "parent": topic.parent_id})
        self.topic = topic
        own = [*topic.names, *topic.alternative_names, *topic.seed_words]
        shown = [name.removeprefix("names_") for name in self.as_shown if name.startswith("names_")]
        offered = [*(code for code, _name in settings.LANGUAGES), *document_counts.languages(), *own, *shown]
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
        """A copy, so that a refused form still shows the topic as it is stored."""
        topic, values = deepcopy(self.topic), self.cleaned_data
        topic.name, topic.notation, topic.uri = values["name"], values["notation"], values["uri"]
        topic.parent_id = values["parent"]
        topic.names = {code: values[f"names_{code}"] for code in self.languages}
        topic.alternative_names, topic.seed_words = self._lists("alternative_names"), self._lists("seed_words")
        return topic

    def combine(self, name: str, shown: str, theirs: str, mine: str) -> str | None:
        """A list gains what either added, and loses what either removed."""
        if (kind := name.rpartition("_")[0]) not in LISTS:
            return None
        before, their_items, my_items = (_items(kind, text) for text in (shown, theirs, mine))
        removed = set(before) - (set(their_items) & set(my_items))
        return LISTS[kind][1].join(item for item in dict.fromkeys(their_items + my_items) if item not in removed)

    def in_words(self, name: str, value: str) -> str:
        is_topic = name == "parent" and value
        return current_tree(self.topic.scheme_id).path(int(value), get_language()) if is_topic else value

    def _lists(self, kind: str) -> dict[str, list[str]]:
        typed = {code: _items(kind, self.cleaned_data[f"{kind}_{code}"]) for code in self.languages}
        return {code: items for code, items in typed.items() if items}


def _items(kind: str, text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(tidy, re.split(LISTS[kind][0], text)))))
