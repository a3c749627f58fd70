"""A batch of an import's rows through intake, as entries for its report."""

from collections.abc import Sequence
from dataclasses import dataclass

from library.formats.record import Record, Row
from library.formats.records.values.fields import storable
from library.models import ImportRow, Outcome
from library.services.intake import admitting
from library.services.intake.admitting import Admission, Terms
from library.services.intake.identity import Origin
from library.services.intake.mending import Pairing

_MESSAGE_LENGTH = 2000


@dataclass(frozen=True)
class Batch:
    rows: Sequence[Row]
    first: int  # the position of its first row within the import, from 1
    terms: Terms
    pairing: Pairing | None = None

    @property
    def records(self) -> list[Record]:
        return [row.record for row in self.rows if row.record]

    @property
    def origins(self) -> list[Origin]:
        return [
            Origin(storable(row.file), row.number, *(self.pairing.document_of(position) if self.pairing else ()))
            for position, row in enumerate(self.rows, self.first)
            if row.record
        ]

    def admit(self) -> list[ImportRow]:
        """An entry for each row, not yet stored."""
        admissions = iter(admitting.admit(self.records, self.terms, self.origins))
        return [
            self._entry(position, row, next(admissions) if row.record else Admission(Outcome.FAILED, None, row.error))
            for position, row in enumerate(self.rows, self.first)
        ]

    def _entry(self, position: int, row: Row, admission: Admission) -> ImportRow:
        assert self.terms.imported
        changed = admission.binned or admission.outcome in (Outcome.CREATED, Outcome.UPDATED)
        return ImportRow(
            imported_id=self.terms.imported.pk,
            position=position,
            file=storable(row.file),
            number=row.number,
            external_id=(row.record and row.record.id) or "",
            outcome=admission.outcome,
            message=storable(admission.message)[:_MESSAGE_LENGTH],
            effect=admission.outcome if changed else "",
            document_id=admission.document_id,
        )
