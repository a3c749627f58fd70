"""What each of the six verbs answers."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from urllib.parse import urlsplit

from django.http import HttpRequest
from django.urls import reverse

from library.formats.records.values.markup import escaped
from library.models import Masthead, Publication
from library.oai import arguments
from library.oai.arguments import TOKEN, Place, Refusal
from library.oai.metadata import FORMATS, Offered
from library.services.documents.visibility import Visibility
from library.services.harvesting import offering
from library.services.harvesting.offering import IDENTIFIER_PREFIX, key_of
from library.web import addresses

RECORDS_A_PAGE = 200
HEADERS_A_PAGE = SETS_A_PAGE = 1000


def in_utc(moment: datetime | None) -> str:
    assert moment
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(frozen=True)
class Provider:
    request: HttpRequest
    visible: Visibility
    now: datetime  # as `publications.settled_until` gives it

    @property
    def base_url(self) -> str:
        return addresses.absolute(self.request, reverse("oai"))

    def answer(self, asked: dict[str, str]) -> str:
        verbs = {
            "Identify": self._identify,
            "ListMetadataFormats": self._formats,
            "ListSets": self._sets,
            "GetRecord": self._record,
            "ListIdentifiers": self._list,
            "ListRecords": self._list,
        }
        verb = asked["verb"]
        return f"<{verb}>\n{verbs[verb](asked)}</{verb}>\n"

    def _identify(self, _asked: dict[str, str]) -> str:
        masthead, host = Masthead.current(), urlsplit(self.base_url).hostname or ""
        return _elements(
            repositoryName=masthead.name or "Classmark",
            baseURL=self.base_url,
            protocolVersion="2.0",
            adminEmail=masthead.email or f"postmaster@{host if '.' in host else 'localhost.invalid'}",
            earliestDatestamp=in_utc(offering.earliest() or self.now),
            deletedRecord="persistent",
            granularity="YYYY-MM-DDThh:mm:ssZ",
            compression="gzip",
        )

    def _formats(self, asked: dict[str, str]) -> str:
        if "identifier" in asked:
            _named(asked["identifier"])
        listed = (
            _elements(metadataPrefix=prefix, schema=one.schema, metadataNamespace=one.namespace)
            for prefix, one in FORMATS.items()
        )
        return "".join(f"<metadataFormat>{one}</metadataFormat>\n" for one in listed)

    def _sets(self, asked: dict[str, str]) -> str:
        after = arguments.topic_after(asked[TOKEN]) if TOKEN in asked else 0
        found = list(islice(offering.sets(self.visible, after), SETS_A_PAGE + 1))
        if not found:
            raise arguments.bad_token() if after else Refusal("noSetHierarchy", "No topic has a public record.")
        page = [(arguments.set_spec(topic), name) for topic, name in found[:SETS_A_PAGE]]
        token = page[-1][0] if found[SETS_A_PAGE:] else ""
        listed = "".join(f"<set>{_elements(setSpec=spec, setName=name)}</set>\n" for spec, name in page)
        return listed + (_elements(resumptionToken=token) if token or after else "")

    def _record(self, asked: dict[str, str]) -> str:
        prefix = arguments.prefix_of(asked)
        return self._records([_named(asked["identifier"])], prefix)

    def _list(self, asked: dict[str, str]) -> str:
        place, whole = Place.of(asked), asked["verb"] == "ListRecords"
        most = RECORDS_A_PAGE if whole else HEADERS_A_PAGE
        rows = offering.selected(place.selection, self.now)
        if not (found := list(rows[: most + 1])):
            raise Refusal("noRecordsMatch", "No record matches.")
        page, more = found[:most], len(found) > most
        if whole:
            listed = self._records(page, place.prefix)
        else:
            sets = offering.sets_of(page)
            listed = "".join(_header(row, sets[row.pk], deleted=row.withdrawn) for row in page)
        if not (more or place.cursor):
            return listed
        # A record that changes during a harvest comes again at the end, so the list may outgrow its first count.
        size = max(place.size or rows.count(), place.cursor + len(found)) if more else place.cursor + len(page)
        assert page[-1].datestamp
        rest = replace(place.selection, after=(page[-1].datestamp, page[-1].pk))
        token = Place(place.prefix, rest, place.cursor + most, size).token() if more else ""
        return f'{listed}<{TOKEN} completeListSize="{size}" cursor="{place.cursor}">{token}</{TOKEN}>\n'

    def _records(self, rows: list[Publication], prefix: str) -> str:
        records, sets = offering.records_of(rows, self.visible), offering.sets_of(rows)
        site, filing_schema = addresses.absolute(self.request, "/").removesuffix("/"), reverse("oai_filing_schema")
        written = []
        for row in rows:
            body = ""
            if record := records.get(row.pk):
                address = site + addresses.record_path(row.pk, row.created_at)
                body = FORMATS[prefix].body(Offered(record, key_of(row), address, site + filing_schema))
            written.append(f"<record>{_header(row, sets[row.pk], deleted=not record)}{body}</record>\n")
        return "".join(written)


def _named(identifier: str) -> Publication:
    key = identifier.removeprefix(IDENTIFIER_PREFIX)
    if key == identifier or not (row := offering.with_keys([key]).get(key)):
        raise Refusal("idDoesNotExist", "No record has this identifier.")
    return row


def _header(row: Publication, topics: list[int], *, deleted: bool) -> str:
    status = ' status="deleted"' if deleted else ""
    named = _elements(identifier=IDENTIFIER_PREFIX + key_of(row), datestamp=in_utc(row.datestamp))
    sets = "".join(_elements(setSpec=arguments.set_spec(topic)) for topic in topics)
    return f"<header{status}>{named}{sets}</header>\n"


def _elements(**texts: str) -> str:
    return "".join(f"<{name}>{escaped(text)}</{name}>" for name, text in texts.items())
