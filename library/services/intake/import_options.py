"""A librarian's choices for an import, checked alike for the command, the API and the admin."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from library.formats.record import FURTHER_FIELDS
from library.formats.records import ReadOptions
from library.formats.records.columns import SCHEME, TARGETS, check_mapping, refusal_of_mapping, scheme_field, slug_in
from library.formats.records.survey import Survey
from library.formats.records.values.dates import typed_date
from library.formats.records.values.fields import MAX_ID_LENGTH, storable
from library.formats.scheme_mapping import CLASSIFICATIONS, scheme_for
from library.models import ACCESS_FIELDS, Access, Scheme
from library.services.base.errors import LibraryError
from library.services.search.scheme_mappings import scheme_mappings
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree

DATE_ORDERS = ("dmy", "mdy")
ATTACH_BY = ("auto", "id", "name", "folder", "number")


@dataclass(frozen=True)
class ImportOptions:
    update: bool = False  # a known id is updated even if title and text both differ
    source: str = ""  # ids are unique within it
    topics_from_folders: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    columns_if_present: bool = False  # they were chosen for another file, or for one of several tables
    topic_separator: str = ""
    date_order: str = ""
    encoding: str = ""
    # For the new documents whose records say nothing of it. Without an access, they get the library's default.
    access: str = ""
    embargo_until: str = ""
    attach: str = ""  # one of ATTACH_BY, if its files are for records that the library holds

    def __post_init__(self) -> None:
        check_mapping(self.columns)
        if len(self.source) > MAX_ID_LENGTH:
            raise LibraryError(_("A source can have up to %(count)d characters.") % {"count": MAX_ID_LENGTH})
        if self.access not in ("", *Access.values):
            raise LibraryError(_("The access must be staff, readers or public."))
        if self.embargo_until and (
            len(self.embargo_until) != 10 or typed_date(self.embargo_until) != self.embargo_until
        ):
            raise LibraryError(_("Write the day as 2030-12-31."))
        if self.encoding:
            try:
                io.TextIOWrapper(io.BytesIO(b"ab\0\0"), self.encoding, "surrogateescape")
            except (LookupError, ValueError):
                message = _("“%(name)s” is no known encoding. Use a name such as utf-8 or windows-1254.")
                raise LibraryError(message % {"name": self.encoding}) from None

    def after(self, earlier: "ImportOptions") -> "ImportOptions":
        """For a mended file, which is read as the earlier one was. It may have been saved in another encoding."""
        inherited = ("source", "topics_from_folders", "topic_separator", "date_order", *ACCESS_FIELDS)
        return replace(
            self,
            columns=earlier.columns | self.columns,
            columns_if_present=self.columns_if_present or bool(earlier.columns),
            **{name: getattr(self, name) or getattr(earlier, name) for name in inherited},
        )

    def for_reading(self, *, files_beside: bool, survey: Survey | None = None) -> ReadOptions:
        schemes = all_schemes()
        return ReadOptions(
            topics_from_folders=self.topics_from_folders,
            files_beside=files_beside,
            columns=self.columns,
            columns_if_present=self.columns_if_present,
            with_deleted=True,
            survey=survey,
            topic_separator=self.topic_separator,
            date_order=self.date_order,
            encoding=self.encoding,
            known_topics=_names_in(schemes[0]),
            scheme_topics={scheme.slug: _names_in(scheme) for scheme in schemes[1:]},
            scheme_headings=_headings_of(schemes),
            mappings=scheme_mappings(schemes),
        )


def for_one_record() -> ReadOptions:
    """A record that is sent by itself is read as it would be in a collection."""
    return ReadOptions(scheme_headings=_headings_of(all_schemes()))


def _names_in(scheme: Scheme) -> frozenset[str]:
    topics = current_tree(scheme.pk).topics.values()
    return frozenset(name for topic in topics for name in (topic.name, *topic.names.values(), topic.notation) if name)


def _headings_of(schemes: list[Scheme]) -> dict[str, str]:
    """As DSpace heads their columns, by name, and by slug. The later wins where two are alike."""
    if len(schemes) == 1:
        return {}
    mappings = scheme_mappings(schemes)
    qualifiers = {*CLASSIFICATIONS, *(code for one in mappings for code in (one.slug, one.source) if code)}
    dublin_core = {f"dc.subject.{code}": scheme_for(code, mappings) for code in qualifiers}
    dublin_core["dc.type"] = scheme_for("type", mappings)
    return {
        **{heading: mapping.slug for heading, mapping in dublin_core.items() if mapping},
        **{scheme.name: scheme.slug for scheme in schemes},
        **{scheme.slug: scheme.slug for scheme in schemes},
    }


def columns_from(pairs: Iterable[str]) -> dict[str, str]:
    """A mapping from entries such as "Eser adı=title", "DDC=dewey" or "Dil=scheme:language"."""
    columns = {}
    for pair in filter(str.strip, pairs):
        heading, equals, target = storable(pair).rpartition("=")
        if not (equals and heading.strip()):
            raise LibraryError(_("Write “%(pair)s” as COLUMN=FIELD, such as Eser=title.") % {"pair": pair.strip()})
        columns[heading.strip()] = _field_named(heading.strip(), target.strip().lower())
    return columns


def _field_named(heading: str, target: str) -> str:
    slugs = [scheme.slug for scheme in all_schemes()]
    if target in TARGETS and not (target in FURTHER_FIELDS and target in slugs):
        return target
    if (slug := slug_in(target) or target) in slugs:
        return scheme_field(slug)
    raise refusal_of_mapping(heading, target, [SCHEME + slug for slug in slugs[1:]])
