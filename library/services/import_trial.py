"""A dry run: the real intake, writing to temporary tables that stand in for the library's.

Rolling back one long transaction would predict as well, but its locks would hold up every upload of the same
documents or topics, and every merge of topics, until it ended. Here the library's own rows are only read.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from django.apps import apps
from django.db import Error, connection, models, transaction

from library.formats.documents import NeedsOcr
from library.formats.record import FormatError, Record
from library.models import Content, Document, Import, Outcome, Topic
from library.services import intake, reimports
from library.services.errors import REFUSALS
from library.services.identity import candidates
from library.services.intake import Admission, Terms
from library.services.reading import record_text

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
            self._copy(Topic.objects.all())
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(Error):  # a lost connection has taken them with it
            self._drop()

    def _drop(self) -> None:
        _execute(f"DROP TABLE IF EXISTS {', '.join(f'pg_temp.{self.prefix}{table}' for table in self.tables)}")

    def admit(self, records: Sequence[Record], terms: Terms) -> list[Admission]:
        arrivals = []
        for record in records:
            with suppress(*REFUSALS):  # intake refuses it again below, and gives the cause
                arrivals.append(intake.receive(record, terms))
        held = list(candidates(arrivals).values_list("id", flat=True))
        self._copy(Document.objects.filter(pk__in=[0, *held]))
        self._copy(Content.objects.filter(pk__in=[0, *held]))
        binned = reimports.binning_rows([0, *held])
        self._copy(binned)
        self._copy(Import.objects.filter(pk__in=binned.values("imported_id")))
        with transaction.atomic(), self._standing_in():
            admissions = intake.admit(records, terms)
        return list(map(_predicted, records, admissions))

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


def _predicted(record: Record, admission: Admission) -> Admission:
    """The outcome once the workers have read the record's file."""
    if (admission.document_id or 0) >= FIRST_ID:
        admission = replace(admission, document_id=None)
    if record.file and admission.outcome in (Outcome.CREATED, Outcome.UPDATED):
        try:
            record_text(record, ocr=False)
        except NeedsOcr:
            pass  # it may take hours, and seldom fails
        except FormatError as error:
            return Admission(Outcome.FAILED, admission.document_id, str(error))
    return admission


def _execute(statement: str, parameters: Sequence[object] | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)  # type: ignore[arg-type]
