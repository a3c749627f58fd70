"""The audit trail. Services say what changed; the request, command or job that they run in says who did it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from library.formats.records.values.fields import storable
from library.models import Action, AuditEntry, Channel


@dataclass(frozen=True)
class _Actor:
    channel: Channel
    # A function, because the API knows its user only once the view has read the token.
    user_id: Callable[[], Any] = lambda: None
    address: str = ""


_actor: ContextVar[_Actor | None] = ContextVar("actor", default=None)


def record(action: Action, subject: object = "", documents: Iterable[int] = (), **details: Any) -> None:
    """Call it in the transaction that makes the change. Name documents by number, never by title."""
    actor = _actor.get() or _Actor(Channel.WORKER)
    AuditEntry.objects.create(
        user_id=actor.user_id(),
        channel=actor.channel,
        address=actor.address,
        action=action,
        subject=storable(str(subject)),
        documents=list(documents),
        details=details,
    )


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Details for an entry: each value that changed, with what it was."""
    return {name: {"from": before.get(name), "to": now} for name, now in after.items() if now != before.get(name)}


@contextmanager
def acting(channel: Channel, user_id: Callable[[], Any] = lambda: None, address: str = "") -> Iterator[None]:
    """Name who acts within the block. The outermost name wins: a job that a command runs is logged as the command."""
    token = _actor.set(_actor.get() or _Actor(channel, user_id, address))
    try:
        yield
    finally:
        _actor.reset(token)


@contextmanager
def acting_for_nobody() -> Iterator[None]:
    """For work that is somebody else's, and names its own actor."""
    token = _actor.set(None)
    try:
        yield
    finally:
        _actor.reset(token)
