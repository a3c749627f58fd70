"""A harvester's request, checked as the protocol says, and the tokens with which a list goes on."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from django.http import QueryDict

from library.oai.metadata import FORMATS
from library.services.harvesting.offering import Selection

TOKEN = "resumptionToken"
_LISTS = ({"metadataPrefix"}, {"from", "until", "set", TOKEN})
# For each verb, the arguments that it needs and those that it may have.
_VERBS: dict[str, tuple[set[str], set[str]]] = {
    "Identify": (set(), set()),
    "ListMetadataFormats": (set(), {"identifier"}),
    "ListSets": (set(), {TOKEN}),
    "GetRecord": ({"identifier", "metadataPrefix"}, set()),
    "ListIdentifiers": _LISTS,
    "ListRecords": _LISTS,
}
_NAME = r"[A-Za-z0-9\-_.!~*'()]+"
_MOMENT = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?"
# A reply repeats its request, and would be invalid with a value of any other form.
_FORMS = {
    "metadataPrefix": _NAME,
    "set": f"{_NAME}(:{_NAME})*",
    "from": _MOMENT,
    "until": _MOMENT,
    "identifier": r"([^\x00-\x20\"<>\\^`{|}%#\[\]]|%[0-9A-Fa-f]{2})+",
    TOKEN: "(?s).+",
}
_SET = re.compile("topic-([1-9][0-9]{0,8})")
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_PLACE = re.compile(r"(\w+)\.([0-9]{0,9})\.([0-9]{0,18})\.([0-9]{1,17})\.([0-9]{1,18})\.([0-9]{1,12})\.([0-9]{1,12})")


class Refusal(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def checked(given: QueryDict) -> dict[str, str]:
    verbs = given.getlist("verb")
    if len(verbs) != 1 or verbs[0] not in _VERBS:
        raise Refusal("badVerb", f"Give one verb, of these: {', '.join(_VERBS)}.")
    needed, optional = _VERBS[verbs[0]]
    names = set(given) - {"verb"}
    for name in sorted(names):
        if name not in needed | optional:
            raise Refusal("badArgument", f"{verbs[0]} has no argument “{name[:50]}”.")
        if len(values := given.getlist(name)) > 1:
            raise Refusal("badArgument", f"Give {name} only once.")
        if not re.fullmatch(_FORMS[name], values[0]):
            form = " Write 2026-12-31 or 2026-12-31T23:59:59Z." if name in ("from", "until") else ""
            raise Refusal("badArgument", f"“{values[0][:100]}” cannot be the value of {name}.{form}")
    if TOKEN in names and len(names) > 1:
        raise Refusal("badArgument", f"With a {TOKEN}, give nothing but the verb.")
    if TOKEN not in names and (missing := sorted(needed - names)):
        raise Refusal("badArgument", f"{verbs[0]} needs {' and '.join(missing)}.")
    return {name: given.getlist(name)[0] for name in given}


def prefix_of(asked: dict[str, str]) -> str:
    if (prefix := asked["metadataPrefix"]) not in FORMATS:
        raise Refusal("cannotDisseminateFormat", f"The formats are {', '.join(FORMATS)}.")
    return prefix


def set_spec(topic: int) -> str:
    """It names no broader topic, so it lasts when the topic is moved or renamed."""
    return f"topic-{topic}"


def bad_token() -> Refusal:
    return Refusal("badResumptionToken", f"This is no {TOKEN} of this list. Send it back exactly as it came.")


def topic_after(token: str) -> int:
    """The token of a list of sets is the last set of the page before."""
    if not (found := _SET.fullmatch(token)):
        raise bad_token()
    return int(found[1])


@dataclass(frozen=True)
class Place:
    """Where a list of records stands. A token says all of it, so nothing is stored and no token expires."""

    prefix: str
    selection: Selection
    cursor: int = 0
    size: int | None = None

    @classmethod
    def of(cls, asked: dict[str, str]) -> "Place":
        if TOKEN in asked:
            return cls._in_token(asked[TOKEN])
        since, until = _period(asked.get("from", ""), asked.get("until", ""))
        found = _SET.fullmatch(asked.get("set", ""))
        topic = int(found[1]) if found else 0 if "set" in asked else None
        return cls(prefix_of(asked), Selection(since, until, topic))

    @classmethod
    def _in_token(cls, token: str) -> "Place":
        if not (found := _PLACE.fullmatch(token)) or found[1] not in FORMATS:
            raise bad_token()
        prefix, topic, until, datestamp, number, cursor, size = found.groups()
        try:
            end = _EPOCH + int(until) * _TICK if until else None
        except OverflowError:
            raise bad_token() from None
        selection = Selection(until=end, after=(_EPOCH + int(datestamp) * _TICK, int(number)))
        return cls(prefix, replace(selection, topic=int(topic) if topic else None), int(cursor), int(size))

    def token(self) -> str:
        assert self.selection.after
        until, (datestamp, number) = self.selection.until, self.selection.after
        moments = ((moment - _EPOCH) // _TICK if moment else "" for moment in (until, datestamp))
        return ".".join(map(str, (self.prefix, self.selection.topic or "", *moments, number, self.cursor, self.size)))


def _period(since: str, until: str) -> tuple[datetime | None, datetime | None]:
    """Both ends are included: the last day or second whole."""
    if since and until and len(since) != len(until):
        raise Refusal("badArgument", "Give from and until both as days, or both with a time.")
    try:
        first, last = (datetime.fromisoformat(end).replace(tzinfo=UTC) if end else None for end in (since, until))
    except ValueError:
        raise Refusal("badArgument", "There is no such day or time as from or until gives.") from None
    if first and last and first > last:
        raise Refusal("badArgument", "from is later than until.")
    return first, last and last + ((timedelta(seconds=1) if "T" in until else timedelta(days=1)) - _TICK)
