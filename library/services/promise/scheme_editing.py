"""Changing a scheme's settings, and removing a scheme that was made by mistake."""

from collections.abc import Callable
from functools import partial

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import ManyToOneRel, Model
from django.utils.translation import gettext as _

from library.models import (
    Action,
    Document,
    FaultyFile,
    Filing,
    JobStatus,
    Label,
    Placement,
    Scheme,
    Topic,
    TrainedModel,
    locked,
)
from library.models.imports import UnknownHeading
from library.services.base import audit, deciding_again, jobs, locks
from library.services.base.errors import LibraryError
from library.services.documents.scheme_kind import kind_of
from library.services.promise import model_versions
from library.services.topics import decimal_classes, schemes
from library.services.trained import model_files

BATCH = 5000


def lock() -> None:
    """Keeps others from changing any scheme."""
    locks.take(locks.Lock.TOPIC_NAMES)
    locks.take(locks.Lock.MODELS)


@transaction.atomic
def change(scheme_id: int, **values: object) -> Scheme:
    lock()
    scheme = schemes.scheme_with_id(scheme_id)
    before, kind = schemes.settings_of(scheme), kind_of(scheme)
    schemes.save_with(scheme, values)
    changes = audit.differences(before, schemes.settings_of(scheme))
    if changes.keys() & {"shallowest_level", "marc_field", "chosen_kind"}:
        decimal_classes.place(scheme)
    if changes.keys() & {"target_precision", "shallowest_level", "marc_field", "chosen_kind"}:
        model_versions.follow_scheme(scheme.pk)
    if kind_of(scheme) != kind:
        _train_again(scheme)
    elif scheme.shallowest_level and not before["shallowest_level"]:
        _train_again(scheme, lambda trained: model_files.read(trained).held_out.ranked is None)
    if changes:
        audit.record(Action.SETTINGS, scheme.name, **changes)
    return scheme


def _train_again(scheme: Scheme, is_unfit: Callable[[TrainedModel], bool] = lambda _trained: True) -> None:
    """A model learns for one kind, and an old one kept too little to file in part. One that is held stays."""
    for trained in filter(is_unfit, TrainedModel.objects.filter(scheme=scheme, active=True, held=False)):
        jobs.submit("train", {"language": trained.language, **jobs.scheme_argument(scheme.pk)})


def remove(scheme: Scheme) -> None:
    """With its topics and models. Its placements go first and in batches, so that filing need not wait for them."""
    _check_removable(scheme)
    try:
        while _remove_placements(scheme):
            pass
        _remove_the_rest(scheme)
    except Exception:
        if Scheme.objects.filter(pk=scheme.pk).exists():  # it stays, so its documents need their placements again
            deciding_again.place_all(scheme.pk)
        raise


def _check_removable(scheme: Scheme) -> None:
    if scheme.is_main:
        raise LibraryError(_("The main scheme cannot be removed."))
    if Label.objects.filter(scheme=scheme).exists() or UnknownHeading.objects.filter(scheme=scheme).exists():
        message = _("“%(name)s” cannot be removed, because documents have topics or headings in it, or once had.")
        raise LibraryError(message % {"name": scheme})
    if jobs.in_scheme(scheme.pk).filter(status=JobStatus.RUNNING).exists():
        message = _("A job is running for “%(name)s”. Wait for it, or cancel it on the Jobs page, and try again.")
        raise LibraryError(message % {"name": scheme})


@transaction.atomic
def _remove_placements(scheme: Scheme) -> bool:
    unlabelled = Placement.objects.filter(scheme=scheme, filing__in=[Filing.UNFILED, Filing.REVIEW])
    ids = list(unlabelled.values_list("document_id", flat=True)[:BATCH])
    locked(Document.objects.filter(pk__in_array=ids).values_list("id"))
    unlabelled.filter(document_id__in_array=ids).delete()
    return len(ids) == BATCH


@transaction.atomic
def _remove_the_rest(scheme: Scheme) -> None:
    stored = TrainedModel.objects.filter(scheme=scheme).exclude(file="").values_list("file", flat=True)
    if stored.exists():
        locks.take(locks.Lock.FILES)
    locks.take(locks.Lock.TOPICS_IN_USE)
    lock()
    _check_removable(schemes.scheme_with_id(scheme.pk))
    for job in jobs.in_scheme(scheme.pk).filter(status=JobStatus.PENDING):
        jobs.cancel(job)
    for file in stored:
        transaction.on_commit(partial(default_storage.delete, file))
    FaultyFile.objects.filter(name__in=stored).delete()
    owned = [key.field.model for key in Scheme._meta.get_fields(include_hidden=True) if isinstance(key, ManyToOneRel)]
    # Placements and topics go first, because their triggers add rows to the counts.
    tables: list[type[Model]] = [Placement, Topic, *owned]
    with connection.cursor() as cursor:
        for model in dict.fromkeys(tables):
            cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE scheme_id = %s", [scheme.pk])
    Scheme.objects.filter(pk=scheme.pk).delete()
    audit.record(Action.REMOVE_SCHEME, scheme.name, slug=scheme.slug)
