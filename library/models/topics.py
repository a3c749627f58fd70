"""The topics of a scheme, in a tree that all languages share."""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models, transaction
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from library.models.schemes import scheme_field

NAME_LENGTH = 500


def new_stamp() -> int:
    return secrets.randbits(62)


class TopicChange(models.Model):
    """The log of changed topics, by which each process brings its tree up to date without reading all of it."""

    scheme = scheme_field()
    # Counts up in each scheme. Writers hold the lock on topics' names, so this is also the order of their commits.
    number = models.IntegerField()
    # A number is used again after a rollback or a restore. The stamp tells the two changes apart.
    stamp = models.BigIntegerField(default=new_stamp)
    topics = ArrayField(models.IntegerField())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scheme", "number"], name="topic_change_number")]

    def __str__(self) -> str:
        return f"Change {self.number}"

    @classmethod
    def record(cls, scheme_id: int, topic_ids: Iterable[int]) -> None:
        """Call it in the transaction that writes the topics. `Topic.save` and `Topic.objects` do."""
        if topics := list(topic_ids):
            last = cls.objects.filter(scheme=scheme_id).order_by("-number").values("number")[:1]
            cls.objects.create(scheme_id=scheme_id, number=Coalesce(models.Subquery(last), 0) + 1, topics=topics)


class TopicQuerySet(models.QuerySet["Topic"]):
    @transaction.atomic(savepoint=False)
    def update(self, **values: Any) -> int:
        _log(self.values_list("scheme", "id"))
        return super().update(**{"stamp": new_stamp(), **values})

    @transaction.atomic(savepoint=False)
    def bulk_create(self, *args: Any, **options: Any) -> list["Topic"]:
        created = super().bulk_create(*args, **options)
        _log((topic.scheme_id, topic.pk) for topic in created)
        return created


def _log(schemes_and_topics: Iterable[tuple[int, int]]) -> None:
    changed = defaultdict(list)
    for scheme_id, topic_id in schemes_and_topics:
        changed[scheme_id].append(topic_id)
    for scheme_id, topic_ids in changed.items():
        TopicChange.record(scheme_id, topic_ids)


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
    # The ids of its further broader topics. It is a subtopic of these too, but its path goes through `parent`.
    also_under = ArrayField(models.IntegerField(), default=list, blank=True, editable=False)
    # The first name: shown in the languages that have none of their own.
    name = models.CharField(_("name"), max_length=NAME_LENGTH)
    key = models.TextField(editable=False)  # the first name without case or stray spaces
    names = models.JSONField(default=dict, blank=True)  # {language: name}
    alternative_names = models.JSONField(default=dict, blank=True)  # {language: [names]}
    seed_words = models.JSONField(default=dict, blank=True)  # {language: [words]}
    uri = models.CharField(_("URI"), max_length=1000, blank=True)
    uuid = models.UUIDField(default=uuid4, editable=False)
    notation = models.CharField(_("notation"), max_length=200, blank=True)
    # From its vocabulary, under the names that SKOS gives them.
    notes = models.JSONField(default=dict, blank=True, editable=False)  # {"scopeNote": {language: [texts]}}
    # {"related": [URIs], "exactMatch": [URIs]}. Under "broader" are only concepts that are no topics here.
    links = models.JSONField(default=dict, blank=True, editable=False)
    # No model suggests it, but a person may still give it to a document.
    barred = models.BooleanField(_("barred from suggestions"), default=False, db_default=False)
    retired_at = models.DateTimeField(null=True, blank=True, editable=False)
    # A merged topic is retired too, and whatever names it means this one.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="+")
    # The import that made it, until a person changes it.
    imported = models.ForeignKey("Import", models.SET_NULL, null=True, editable=False, related_name="topics")
    # Retired by undoing that import. Its name is free, and it is kept only for the documents in the bin.
    undone = models.BooleanField(default=False, editable=False)
    stamp = models.BigIntegerField(default=new_stamp, editable=False)  # drawn anew at every change

    objects = TopicQuerySet.as_manager()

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

    @transaction.atomic(savepoint=False)
    def save(self, *args: Any, **kwargs: Any) -> None:
        self.stamp = new_stamp()
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = {*kwargs["update_fields"], "stamp"}
        super().save(*args, **kwargs)
        TopicChange.record(self.scheme_id, [self.pk])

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
