"""Asking another repository over OAI-PMH. Nothing that it sends is trusted."""

import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from django.utils import timezone
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _

from library.formats import xml
from library.formats.record import FormatError
from library.formats.records.values.markup import root_name, writable
from library.services.base.errors import LibraryError

LARGEST_PAGE = 64 * 2**20
LONGEST_WAIT = timedelta(days=7)
_ARGUMENTS = ("verb", "metadataPrefix", "set", "from", "until", "identifier", "resumptionToken")
_HEADERS = {"User-Agent": "Classmark (OAI-PMH harvester)", "Accept-Encoding": "gzip"}
_CONTROL_REFERENCE = re.compile(r"&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|&#x0*(?:[0-8bcef]|1[0-9a-f]);", re.IGNORECASE)


class Busy(LibraryError):
    """The repository has asked to be left alone for a while."""

    def __init__(self, wait: timedelta) -> None:
        super().__init__(_("The repository is busy, and asks us to come back later."))
        self.until = timezone.now() + wait


class Refused(LibraryError):
    """It answered with one of the protocol's errors."""

    def __init__(self, code: str, text: str) -> None:
        message = _("The repository answered with the error “%(code)s”: %(text)s")
        super().__init__(message % {"code": code[:50], "text": " ".join(text.split())[:300]})
        self.code = code


@dataclass(frozen=True)
class Page:
    records: list[xml.Element]
    answered_at: datetime  # by the repository's clock
    token: str = ""
    size: int | None = None  # of the whole list


def base_url(typed: str) -> str:
    """People leave out https://, or paste the address of a page that they were looking at."""
    try:
        parts = urlsplit(iri_to_uri(typed.strip() if "://" in typed else f"https://{typed.strip()}"))
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_usable = False
    if not is_usable:
        raise LibraryError(_("Give an address such as https://example.org/oai, without a name or password in it."))
    own = [(name, value) for name, value in parse_qsl(parts.query) if name not in _ARGUMENTS]
    return parts._replace(netloc=parts.netloc.lower(), query=urlencode(own), fragment="").geturl()


def identifier_of(record: xml.Element) -> str:
    return record.findtext("{*}header/{*}identifier", "").strip()


@dataclass
class Client:
    url: str
    seconds: float  # that one answer may take
    patience: float  # the seconds for which it waits, in all, when it is asked to; beyond those it raises `Busy`
    while_waiting: Callable[[], object] = lambda: None

    def ask(self, verb: str, **arguments: str) -> xml.Element:
        query = urlencode({"verb": verb, **arguments}, quote_via=quote)
        while True:
            try:
                root = _parsed(self._fetch(f"{self.url}{'&' if '?' in self.url else '?'}{query}"))
            except Busy as busy:
                self._wait(busy)
            else:
                return root

    def answer(self, verb: str, **arguments: str) -> xml.Element:
        return _answer_in(self.ask(verb, **arguments), verb)

    def page(self, **arguments: str) -> Page:
        asked_at, root = timezone.now(), self.ask("ListRecords", **arguments)
        answered_at = _moment(root.findtext("{*}responseDate", "")) or asked_at - timedelta(days=1)
        if root.find("{*}error[@code='noRecordsMatch']") is not None:
            return Page([], answered_at)
        listed = _answer_in(root, "ListRecords")
        if (token := next(listed.iterfind("{*}resumptionToken"), None)) is None:
            return Page(listed.findall("{*}record"), answered_at)
        size = re.fullmatch("[0-9]{1,9}", token.get("completeListSize", ""))
        return Page(listed.findall("{*}record"), answered_at, (token.text or "").strip(), size and int(size[0]))

    def _wait(self, busy: Busy) -> None:
        self.patience -= (busy.until - timezone.now()).total_seconds()
        if self.patience < 0:
            raise busy
        while (left := (busy.until - timezone.now()).total_seconds()) > 0:
            self.while_waiting()
            time.sleep(min(left, 1))

    def _fetch(self, url: str) -> bytes:
        try:
            with build_opener(_SameHost).open(Request(url, headers=_HEADERS), timeout=self.seconds) as reply:
                return self._body(reply)
        except HTTPError as reply:
            with reply:
                if reply.code in (429, 503) and (wait := _asked_wait(reply)):
                    raise Busy(wait) from None
                with suppress(OSError, HTTPException):  # some give the protocol's errors a status of their own
                    if reply.code < 500 and root_name(body := self._body(reply.fp)) == "OAI-PMH":  # type: ignore[arg-type]
                        return body
            message = _("The repository answered with the HTTP status %(status)d. Check its address, or try later.")
            raise LibraryError(message % {"status": reply.code}) from None
        except (OSError, HTTPException, ValueError) as failure:
            cause = failure.reason if isinstance(failure, URLError) else failure
            message = _("The repository could not be reached (%(cause)s). Check its address, or try later.")
            raise LibraryError(message % {"cause": writable(str(cause))[:200]}) from None

    def _body(self, reply: HTTPResponse) -> bytes:
        body, give_up = bytearray(), time.monotonic() + self.seconds
        while len(body) <= LARGEST_PAGE and (block := reply.read1(2**18)):
            body += block
            if time.monotonic() > give_up:
                raise TimeoutError("timed out")
        if body.startswith(b"\x1f\x8b") and len(body) <= LARGEST_PAGE:
            with suppress(zlib.error):
                body = bytearray(zlib.decompressobj(31).decompress(body, LARGEST_PAGE + 1))
        if len(body) > LARGEST_PAGE:
            message = _("The repository sent a page of over %(size)d MB. Ask its keepers for smaller pages.")
            raise LibraryError(message % {"size": LARGEST_PAGE // 2**20})
        return bytes(body)


class _SameHost(HTTPRedirectHandler):
    """A repository may not send the library's requests on to a server that no administrator has named."""

    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Request | None:
        old, new = urlsplit(req.full_url), urlsplit(newurl)
        same = (new.scheme, new.netloc.lower()) == (old.scheme, old.netloc.lower())
        if same or (new.scheme == "https" and new.hostname == old.hostname and new.port in (None, 443)):
            return super().redirect_request(req, fp, code, msg, headers, newurl)
        fp.close()
        message = _("The repository sends us on to %(address)s. If that is its new address, give that one.")
        raise LibraryError(message % {"address": newurl.partition("?")[0][:200]})


def _asked_wait(reply: HTTPError) -> timedelta | None:
    """`Retry-After` is a number of seconds or a date. A date is by the repository's clock."""
    stated = reply.headers.get("Retry-After", "").strip()
    try:
        if stated.isdecimal():
            wait = timedelta(seconds=min(int(stated), LONGEST_WAIT.total_seconds()))
        else:
            now = parsedate_to_datetime(reply.headers["Date"]) if "Date" in reply.headers else timezone.now()
            wait = _aware(parsedate_to_datetime(stated)) - _aware(now)
    except (ValueError, OverflowError):
        return None
    return min(max(wait, timedelta(seconds=1)), LONGEST_WAIT)


def _parsed(body: bytes) -> xml.Element:
    body = body.lstrip()
    if root_name(body[:16384]) != "OAI-PMH":
        raise LibraryError(
            _("This address does not answer in OAI-PMH. A repository’s usually ends in /oai or /oai/request.")
        )
    with suppress(FormatError):
        return xml.parse(body)
    # A character that XML forbids, pasted into one abstract, must not end every harvest at that page.
    try:
        return xml.parse(writable(_CONTROL_REFERENCE.sub(" ", body.decode(errors="replace"))).encode())
    except FormatError:
        raise LibraryError(_("The repository sent damaged XML. If that lasts, tell its keepers.")) from None


def _answer_in(root: xml.Element, verb: str) -> xml.Element:
    if (error := root.find("{*}error")) is not None:
        raise Refused(error.get("code", ""), error.text or "")
    if (answer := root.find(f"{{*}}{verb}")) is None:
        raise LibraryError(_("The repository did not answer what it was asked. If that lasts, tell its keepers."))
    return answer


def _moment(text: str) -> datetime | None:
    try:
        moment = _aware(datetime.fromisoformat(text.strip())).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    # A clock that is far ahead would have the next harvest skip everything until that day.
    return moment if moment.year >= 1970 and moment < timezone.now() + timedelta(days=1) else None


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
