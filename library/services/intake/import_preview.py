"""How an import's file was read: its columns and encoding, the topics that it made and, in a dry run, samples.

It is kept as JSON in `Import.preview`.
"""

import codecs
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from django.db import transaction

from library.formats.record import Record
from library.formats.records.columns import SCHEME
from library.formats.records.survey import Survey
from library.formats.records.values.fields import storable
from library.models import MAIN, Import, ImportRow, Topic
from library.services.documents import heading_lists, unknown_headings
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree

SAMPLE_ROWS = 5
LISTED_TOPICS = 200
SHOWN_LENGTH = 200


@dataclass
class Column:
    heading: str
    field: str  # "metadata" if it stands for no field
    samples: list[str]


@dataclass
class Sample:
    title: str
    opening: str  # of its abstract or text
    authors: list[str]
    date: str
    topics: list[str]


@dataclass
class Preview:
    columns: list[Column] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)
    new_topics: list[str] = field(default_factory=list)  # the first of them, by their paths
    new_topic_count: int = 0
    samples: list[Sample] = field(default_factory=list)
    headings: list[dict[str, Any]] = field(default_factory=list)  # in a dry run: see `headings_of`

    @classmethod
    def of(cls, imported: Import) -> "Preview":
        stored = imported.preview
        columns = [Column(**column) for column in stored.get("columns", ())]
        samples = [Sample(**sample) for sample in stored.get("samples", ())]
        return cls(**stored | {"columns": columns, "samples": samples})

    @property
    def unmapped_columns(self) -> list[str]:
        return [
            column.heading for column in self.columns if column.field == "metadata" and column.heading != "metadata"
        ]

    @property
    def scheme_columns(self) -> list[tuple[str, str]]:
        """The heading of each column that was read as a further scheme's topics, and that scheme's name."""
        mapped = [column for column in self.columns if column.field.startswith(SCHEME)]
        names = {SCHEME + scheme.slug: scheme.name for scheme in all_schemes()} if mapped else {}
        return [(column.heading, names[column.field]) for column in mapped if column.field in names]

    def take_survey(self, survey: Survey, *, with_samples: bool) -> None:
        self.columns = [
            Column(
                storable(heading),
                column.field or "metadata",
                [storable(cell) for cell in column.samples if with_samples],
            )
            for heading, column in survey.columns.items()
        ]
        self.encodings = sorted({encoding_name(name) for name in survey.encodings})

    def take_samples(self, records: Iterable[Record]) -> None:
        for record in records:
            if len(self.samples) == SAMPLE_ROWS:
                return
            title, opening = record.title[:SHOWN_LENGTH], (record.abstract or record.text)[:SHOWN_LENGTH]
            if title or opening:
                topics = [topic.name[:SHOWN_LENGTH] for topic in record.topics[:10]]
                topics += [
                    f"{slug}: {one.name[:SHOWN_LENGTH]}" for slug, own in record.schemes.items() for one in own[:3]
                ]
                authors = [author[:SHOWN_LENGTH] for author in record.authors[:10]]
                self.samples.append(Sample(title, opening, authors, record.date, topics))

    def take_topics(self, imported: Import) -> None:
        made = Topic.objects.filter(imported=imported).order_by("id")
        self.new_topic_count = made.count()
        if len(self.new_topics) < min(self.new_topic_count, LISTED_TOPICS):
            tree_of = cache(current_tree)
            self.new_topics = [
                tree_of(scheme).path(key) if scheme == MAIN else f"{name}: {tree_of(scheme).path(key)}"
                for key, scheme, name in made.values_list("id", "scheme_id", "scheme__name")[:LISTED_TOPICS]
            ]

    def store_in(self, imported: Import) -> None:
        imported.preview = asdict(self)


def headings_of(imported: Import) -> list[dict[str, Any]]:
    """The commonest of the unknown headings that it brought, and that still wait."""
    own = heading_lists.counted(unknown_headings.waiting().filter(imported=imported))
    return heading_lists.described(heading_lists.listed(own[:LISTED_TOPICS]))


def encoding_name(name: str) -> str:
    """As people know it: windows-1254 for Python's cp1254."""
    own = codecs.lookup(name).name.removesuffix("-sig")
    return own.replace("cp125", "windows-125").replace("iso8859", "iso-8859")


@transaction.atomic
def forget_samples(before: datetime) -> None:
    """Old dry runs keep none of their records' words, so that none outlast the purge of a document."""
    trials = Import.objects.filter(pruned=False, dry_run=True, finished_at__lt=before)
    for trial in trials.exclude(preview={}).only("id")[:100]:
        ImportRow.objects.filter(imported=trial).exclude(title="").update(title="")
        Import.objects.filter(pk=trial.pk).update(preview={})
