"""The topics of a scheme, in a tree that all languages share."""

import secrets
from typing import Any
from uuid import uuid4

from django.db import models
from django.utils.translation import gettext_lazy as _

from library.models.schemes import scheme_field

NAME_LENGTH = 500


def new_stamp() -> int:
    return secrets.randbits(62)


class Topic(models.Model):
    """Documents and models refer to a topic by its id, so a topic that was ever used is never deleted."""

    scheme = scheme_field()
    parent = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="children",
        verbose_name=_("broader topic"),
    )
    # The first name: shown in the languages that have none of their own.
    name = models.CharField(_("name"), max_length=NAME_LENGTH)
    key = models.TextField(editable=False)  # the first name without case or stray spaces
    names = models.JSONField(default=dict, blank=True)  # {language: name}
    alternative_names = models.JSONField(default=dict, blank=True)  # {language: [names]}
    seed_words = models.JSONField(default=dict, blank=True)  # {language: [words]}
    uri = models.CharField(_("URI"), max_length=1000, blank=True)
    uuid = models.UUIDField(default=uuid4, editable=False)
    notation = models.CharField(_("notation"), max_length=200, blank=True)
    retired_at = models.DateTimeField(null=True, blank=True, editable=False)
    # A merged topic is retired too, and whatever names it means this one.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="+")
    # The import that made it, until a person changes it.
    imported = models.ForeignKey("Import", models.SET_NULL, null=True, editable=False, related_name="topics")
    # Retired by undoing that import. Its name is free, and it is kept only for the documents in the bin.
    undone = models.BooleanField(default=False, editable=False)
    # Drawn anew at every change, also in bulk updates: processes reload the tree when the stamps' sum differs.
    stamp = models.BigIntegerField(default=new_stamp, editable=False)

    class Meta:
        verbose_name = _("topic")
        verbose_name_plural = _("topics")
        constraints = [
            models.UniqueConstraint(
                fields=["scheme", "parent", "key"],
                condition=models.Q(retired_at=None),
                nulls_distinct=False,
                name="topic_name_among_siblings",
            ),
            models.UniqueConstraint(fields=["scheme", "uri"], condition=~models.Q(uri=""), name="topic_uri"),
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.stamp = new_stamp()
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = {*kwargs["update_fields"], "stamp"}
        super().save(*args, **kwargs)

    @property
    def revision(self) -> int:
        """Differs after every change. Short enough for a JavaScript number."""
        return self.stamp % 2**53

    @property
    def public_uri(self) -> str:
        """Other systems know a topic only by URI, so one that has none gets one that no other library has."""
        return self.uri or self.uuid.urn

    def name_in(self, language: str) -> str:
        return self.names.get(language) or self.name
