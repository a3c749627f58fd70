"""Adding, changing and removing the repositories that are harvested, and asking for their harvests."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from library.models import UNFINISHED, Action, Document, Repository
from library.models.documents import ID_LENGTH
from library.services.base import audit, jobs
from library.services.base.errors import LibraryError

if TYPE_CHECKING:
    from library.services.harvesting.client import Client, Page

FORMATS = ("oai_dc", "marcxml")
MOST_DAYS = 365
_MARC_PREFIXES = ("marcxml", "marc21", "marc")
_SECONDS, _PATIENCE = 20, 5  # somebody is waiting for the page


def add(url: str, user: User | None, set_spec: str = "", format: str = "oai_dc", every_days: int = 1) -> Repository:
    """It is asked at once, so that a mistake is reported to whoever made it. The first harvest then begins."""
    client, set_spec = _client(url), set_spec.strip()
    name = _name(client)
    prefix = _marc_prefix(client) if format == "marcxml" else format
    page = client.page(metadataPrefix=prefix, **({"set": set_spec} if set_spec else {}))
    if set_spec and not (page.records or page.token):
        message = _("The repository has no records in the set “%(set)s”. Its sets are listed at %(address)s")
        raise LibraryError(message % {"set": set_spec, "address": f"{client.url}?verb=ListSets"})
    repository = Repository(
        name=name,
        url=client.url,
        set_spec=set_spec,
        metadata_prefix=prefix,
        every_days=every_days,
        source=_source(client.url, page),
        user=user,
    )
    _save(repository)
    return request(repository)


def change(repository: Repository, url: str | None = None, every_days: int | None = None) -> Repository:
    client = _client(repository.url if url is None else url)
    moved = {"url": client.url, "name": _name(client)} if client.url != repository.url else {}
    with transaction.atomic():
        repository = locked(repository.pk)
        repository.url, repository.name = moved.get("url", repository.url), moved.get("name", repository.name)
        if every_days not in (None, repository.every_days):
            repository.every_days = every_days
            if not (repository.begun_at or repository.not_before or (repository.failure and every_days)):
                repository.due_at = next_after(repository, repository.harvested_at or timezone.now())
        _save(repository)
    return repository


@transaction.atomic
def remove(repository: Repository) -> None:
    """Its documents stay."""
    repository = locked(repository.pk)
    if repository.job:
        jobs.cancel(repository.job)
    audit.record(Action.REMOVE_REPOSITORY, repository.url)
    repository.delete()


@transaction.atomic
def request(repository: Repository, *, everything: bool = False) -> Repository:
    """Harvest as soon as the repository allows. With `everything`, also the records that have not changed."""
    repository = locked(repository.pk)
    if everything:
        if repository.job:
            jobs.cancel(repository.job)
        repository.job, repository.complete_until, repository.begun_at, repository.token = None, None, None, ""
    if not is_running(repository):
        repository.due_at, repository.failures = timezone.now(), 0
        repository.save()
        _start(_due().filter(pk=repository.pk))
        repository.refresh_from_db()
    return repository


def request_what_is_due() -> None:
    """A duty."""
    if _due().exists():
        _start(_due())


def is_running(repository: Repository) -> bool:
    return repository.job is not None and repository.job.status in UNFINISHED


def failure_of(repository: Repository) -> str:
    """Also that of a job which ended before it could say so."""
    return repository.failure or (repository.job.error if repository.job else "")


def totals(repository: Repository) -> dict[str, int]:
    """What its imports did, in all."""
    names = ("created", "updated", "duplicates", "deleted", "failed")
    return repository.imports.aggregate(**{name: Sum(name, default=0) for name in names})


def next_after(repository: Repository, moment: datetime) -> datetime | None:
    return moment + timedelta(days=repository.every_days) if repository.every_days else None


def locked(pk: int) -> Repository:
    if (repository := Repository.objects.select_for_update(no_key=True).filter(pk=pk).first()) is None:
        raise LibraryError(_("This repository is no longer harvested."))
    return repository


def _due() -> QuerySet[Repository]:
    """Not while its last portion is being read: a record's deletion must not overtake the record."""
    allowed = Q(not_before=None) | Q(not_before__lte=timezone.now())
    due = Repository.objects.filter(allowed, due_at__lte=timezone.now())
    return due.exclude(job__status__in=UNFINISHED).exclude(imports__job__status__in=UNFINISHED)


@transaction.atomic
def _start(due: QuerySet[Repository]) -> None:
    for repository in due.select_for_update(no_key=True, skip_locked=True, of=["self"]):
        repository.job = jobs.submit("harvest", {"repository": repository.pk}, repository.user)
        repository.due_at = next_after(repository, timezone.now())  # stands if the job is cancelled
        repository.not_before = None
        repository.save()


def _save(repository: Repository) -> None:
    try:
        with transaction.atomic():
            repository.save()
            audit.record(Action.REPOSITORY, repository.url, name=str(repository))
    except IntegrityError:
        raise LibraryError(_("This repository is harvested already.")) from None


def _client(url: str) -> "Client":
    from library.services.harvesting import client  # its parser and HTTP take a while to load

    return client.Client(client.base_url(url), _SECONDS, _PATIENCE)


def _name(client: "Client") -> str:
    return " ".join(client.answer("Identify").findtext("{*}repositoryName", "").split())[:200] or client.url


def _marc_prefix(client: "Client") -> str:
    offered = [(one.text or "").strip() for one in client.answer("ListMetadataFormats").iter("{*}metadataPrefix")]
    for wanted in _MARC_PREFIXES:
        if prefix := next((one for one in offered if one.lower() == wanted), None):
            return prefix
    raise LibraryError(_("The repository does not offer MARCXML. Choose Dublin Core."))


def _source(url: str, page: "Page") -> str:
    """That under which the library already holds its records, or else its address.

    Equal ids are not enough to tell: many repositories were left with the name oai:localhost.
    """
    from library.formats.records.dublin_core import text_of
    from library.services.harvesting.client import identifier_of

    if sibling := Repository.objects.filter(url=url).first():
        return sibling.source
    titles = {identifier_of(record): set(map(text_of, record.iter("{*}title"))) for record in page.records}
    held = Document.objects.filter(external_id__in=titles).values_list("external_id", "title", "source")
    sources = (source for identifier, title, source in held if title in titles[identifier or ""])
    return next(sources, url.partition("://")[2].rstrip("/")[: ID_LENGTH // 2])
