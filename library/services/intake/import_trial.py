"""A dry run: the real intake, writing to temporary tables that stand in for the library's.

Rolling back one long transaction would predict as well, but its locks would hold up every upload of the same
documents or topics, and every merge of topics, until it ended. Here the library's own rows are only read.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.apps import apps
from django.db import Error, connection, models, transaction

from library.formats.documents import NeedsOcr
from library.formats.record import FormatError, Record
from library.formats.records.values.fields import storable
from library.formats.records.values.titles import title_or_opening
from library.models import Content, Document, Import, ImportRow, Outcome, Placement, Scheme, Topic, bulk
from library.models.imports import HeadingDecision, UnknownHeading
from library.models.topics import TopicChange
from library.services.base.errors import REFUSALS
from library.services.documents.reading import record_text
from library.services.intake import admitting, reimports
from library.services.intake.identity import candidates
from library.services.intake.import_batches import Batch
from library.services.intake.import_preview import SHOWN_LENGTH, Preview, headings_of

# What a dry run makes is numbered from here, clear of the rows copied from the library.
FIRST_ID = 2**30


class Trial:
    def __init__(self, number: int) -> None:
        self.prefix = f"trial{number}_"  # a small dry run may pass a large one on the same connection
        # Every table, so that nothing that intake writes, now or in future, can reach the library.
        self.models = list(apps.get_app_config("library").get_models())
        self.tables = [model._meta.db_table for model in self.models]

    def __enter__(self) -> "Trial":
        with transaction.atomic():
            self._drop()
            for model, table in zip(self.models, self.tables, strict=True):
                _execute(f"CREATE TEMPORARY TABLE {self.prefix}{table} (LIKE {table} INCLUDING ALL)")
                if isinstance(model._meta.pk, models.AutoField):
                    _execute(f"ALTER TABLE {self.prefix}{table} ALTER {model._meta.pk.column} RESTART {FIRST_ID}")
            self._copy(Scheme.objects.all())
            self._copy(TopicChange.objects.all())
            self._copy(Topic.objects.all())
            self._copy(HeadingDecision.objects.all())
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(Error):  # a lost connection has taken them with it
            self._drop()

    def _drop(self) -> None:
        _execute(f"DROP TABLE IF EXISTS {', '.join(f'pg_temp.{self.prefix}{table}' for table in self.tables)}")

    def admit(self, batch: Batch, preview: Preview) -> list[ImportRow]:
        assert batch.terms.imported
        arrivals = []
        for record, origin in zip(batch.records, batch.origins, strict=True):
            with suppress(*REFUSALS):  # intake refuses it again below, and gives the cause
                arrivals.append(admitting.receive(record, batch.terms, origin))
        held = list(candidates(arrivals).values_list("id", flat=True))
        self._copy(Document.objects.filter(pk__in=[0, *held]))
        self._copy(Content.objects.filter(pk__in=[0, *held]))
        self._copy(Placement.objects.filter(document__in=[0, *held]))
        self._copy(UnknownHeading.objects.filter(document__in=[0, *held]))
        binned = reimports.binning_rows([0, *held])
        self._copy(binned)
        self._copy(Import.objects.filter(pk__in=binned.values("imported_id")))
        with transaction.atomic(), self._standing_in():
            report = batch.admit()
            bulk.insert(report)  # later batches ask which ids it has used
            preview.take_topics(batch.terms.imported)
        preview.take_samples(batch.records)
        for row, entry in zip(batch.rows, report, strict=True):
            if row.record:
                _predict(row.record, entry)
        return report

    def headings(self, imported: Import) -> list[dict[str, Any]]:
        with transaction.atomic(), self._standing_in():
            return headings_of(imported)

    def _copy(self, rows: models.QuerySet) -> None:
        """Copy rows of the library, except those that an earlier batch copied and may have changed."""
        meta = rows.model._meta
        fields = [field for field in meta.concrete_fields if not field.generated]
        select, parameters = rows.values_list(*(field.attname for field in fields)).query.sql_with_params()
        columns = ", ".join(f'"{field.column}"' for field in fields)
        _execute(
            f"INSERT INTO pg_temp.{self.prefix}{meta.db_table} ({columns}) {select} ON CONFLICT DO NOTHING", parameters
        )

    @contextmanager
    def _standing_in(self) -> Iterator[None]:
        """A temporary table hides the one of the same name. The names are given back before the commit, so
        nothing else that uses this connection ever meets them."""
        _execute("; ".join(f"ALTER TABLE pg_temp.{self.prefix}{table} RENAME TO {table}" for table in self.tables))
        # Temporary tables have no statistics, and the planner would read them whole for each batch.
        _execute("SET LOCAL enable_seqscan = off")
        yield
        _execute("; ".join(f"ALTER TABLE pg_temp.{table} RENAME TO {self.prefix}{table}" for table in self.tables))


def _predict(record: Record, entry: ImportRow) -> None:
    """Make the entry what it would be once the workers have read the record's file."""
    if (entry.document_id or 0) >= FIRST_ID:
        entry.document_id = None
    if entry.document_id is None and not record.deleted:
        entry.title = title_or_opening(record)[:SHOWN_LENGTH]
    if record.file and entry.outcome in (Outcome.CREATED, Outcome.UPDATED):
        try:
            record_text(record, ocr=False)
        except NeedsOcr:
            pass  # it may take hours, and seldom fails
        except FormatError as error:
            entry.outcome, entry.effect, entry.message = Outcome.FAILED, "", storable(str(error))


def _execute(statement: str, parameters: Sequence[object] | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)  # type: ignore[arg-type]
