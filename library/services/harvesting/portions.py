"""A harvest's job: fetch a portion of the list, and hand it to an ordinary import.

The import and the place in the list commit together, so a harvest that is interrupted loses and doubles nothing.
Other jobs get their turn between two portions.
"""

import io
import time
from datetime import UTC, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from lxml import etree

from library.formats.record import Attachment
from library.formats.records.oai import NAMESPACE
from library.formats.records.values.markup import DECLARATION
from library.formats.xml import Element
from library.models import Repository
from library.services.base import jobs, locks
from library.services.base.errors import LibraryError
from library.services.harvesting import offering, repositories
from library.services.harvesting.client import Busy, Client, Page, Refused, identifier_of
from library.services.intake import imports
from library.services.intake.import_options import ImportOptions

PORTION_BYTES = 30_000_000
PORTION_SECONDS = 60
SECONDS_FOR_A_PAGE = 120
PATIENCE = 30  # seconds; for a longer `Retry-After` the worker is given back
# After so many failures the repository is left until its next turn.
RETRIES = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 60, 240)]
_PLACE = ("complete_until", "begun_at", "token", "records", "expected")


def run_harvest(run: jobs.Run, repository: int) -> dict[str, Any]:
    if (own := Repository.objects.filter(pk=repository, job=run.job).first()) is None:
        raise jobs.Cancelled
    portion = _Portion(run, own)
    try:
        portion.fetch()
    except Busy as busy:
        return portion.commit(busy)
    except (LibraryError, jobs.Cancelled) as stop:
        portion.commit(stop)
        raise
    return portion.commit()


def _not_our_own(records: list[Element]) -> list[Element]:
    """Two libraries that harvest each other would otherwise copy each other's copies for ever."""
    terms = ("{*}identifier", "{*}controlfield", "{*}subfield")
    keys = [[key for term in one.iter(*terms) for key in offering.KEY.findall(term.text or "")] for one in records]
    ours = offering.with_keys(key for found in keys for key in found).keys()
    return [record for record, found in zip(records, keys, strict=True) if ours.isdisjoint(found)]


class _Portion:
    def __init__(self, run: jobs.Run, repository: Repository) -> None:
        self.run, self.repository = run, repository
        self.client = Client(repository.url, SECONDS_FOR_A_PAGE, PATIENCE, self._report)
        # By identifier. A record that changed meanwhile comes twice, and the later one counts.
        self.records: dict[str | int, bytes] = {}
        self.size = 0

    def fetch(self) -> None:
        repository, give_way = self.repository, time.monotonic() + PORTION_SECONDS
        passed: set[tuple[str, int]] = set()
        page = self._opening_page()
        while True:
            # Some repositories use one token for every page, so it takes the same records too to show a circle.
            if (step := (page.token, hash(tuple(map(identifier_of, page.records))))) in passed:
                repository.token, repository.begun_at = "", None
                raise LibraryError(_("The repository sends the same page again and again. Tell its keepers."))
            passed.add(step)
            self._take(page)
            if not page.token or self.size > PORTION_BYTES or time.monotonic() > give_way:
                return
            self._report()
            page = self.client.page(resumptionToken=page.token)

    def _opening_page(self) -> Page:
        repository = self.repository
        if repository.token:
            try:
                return self.client.page(resumptionToken=repository.token)
            except Refused as refusal:
                # It has expired, so the list begins again. That counts as a failure, or it might never end.
                repository.token, repository.begun_at = "", None
                if refusal.code != "badResumptionToken" or repository.failures > len(RETRIES):
                    raise
                repository.failures += 1
        asked = {"metadataPrefix": repository.metadata_prefix, "set": repository.set_spec, "from": self._since()}
        page = self.client.page(**{name: value for name, value in asked.items() if value})
        repository.begun_at, repository.records, repository.expected = page.answered_at, 0, None
        return page

    def _since(self) -> str:
        """One step of its calendar before the last harvest began, as the protocol's guidelines advise."""
        if not (until := self.repository.complete_until):
            return ""
        if "hh:mm:ss" in self.client.answer("Identify").findtext("{*}granularity", ""):
            return f"{until.astimezone(UTC) - timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"
        return f"{until.astimezone(UTC) - timedelta(days=1):%Y-%m-%d}"

    def _take(self, page: Page) -> None:
        repository = self.repository
        for record in _not_our_own(page.records):
            written = etree.tostring(record, encoding="UTF-8", with_tail=False)
            self.records[identifier_of(record) or self.size] = written
            self.size += len(written)
        repository.records += len(page.records)
        repository.token, repository.expected = page.token, page.size or repository.expected
        if not page.token:
            repository.complete_until, repository.begun_at = repository.begun_at, None

    def _report(self) -> None:
        records, expected = self.repository.records, self.repository.expected
        self.run.progress(min(records / expected, 1) if expected else 0, _("%(rows)d rows read") % {"rows": records})

    @transaction.atomic
    def commit(self, stop: Exception | None = None) -> dict[str, Any]:
        locks.share(locks.Lock.FILES)
        stored, now = repositories.locked(self.repository.pk), timezone.now()
        if stored.job_id != self.run.job.pk:
            raise jobs.Cancelled  # somebody has had it begin again
        result: dict[str, Any] = {"records": len(self.records)}
        if self.records:
            imported = imports.start(self._file(), ImportOptions(update=True, source=stored.source), stored.user)
            stored.imports.add(imported)
            result["import"] = imported.pk
        for name in _PLACE:
            setattr(stored, name, getattr(self.repository, name))
        stored.failure, stored.failures = "", self.repository.failures
        stored.due_at = repositories.next_after(stored, now)
        if isinstance(stop, Busy):
            stored.due_at = stored.not_before = stop.until
        elif isinstance(stop, LibraryError):
            if stored.failures < len(RETRIES):
                stored.due_at = now + RETRIES[stored.failures]
            stored.failure, stored.failures = str(stop), min(stored.failures, len(RETRIES)) + 1
        elif stop is None and stored.token:
            stored.due_at = now
        elif stop is None:
            stored.harvested_at, stored.failures = now, 0
        stored.save()
        if stop is None or isinstance(stop, Busy):
            return self.run.finish(result)
        self.run.checkpoint()
        return result

    def _file(self) -> Attachment:
        start = f'{DECLARATION}<ListRecords xmlns="{NAMESPACE}">'.encode()
        content = b"\n".join([start, *self.records.values(), b"</ListRecords>\n"])
        name = " ".join(str(self.repository).replace("/", " ").replace("\\", " ").split()).lstrip(".")[:80]
        return Attachment(f"{name}.xml", lambda: io.BytesIO(content))
