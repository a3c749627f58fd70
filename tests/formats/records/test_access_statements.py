"""The ways in which records say who may see them, as each format's reader gives them."""

import pytest

from library.formats.internal_fields import hidden_values, open_metadata
from library.formats.public_fields import is_kept_from_public
from library.formats.record import Record
from library.formats.records.marc import kept
from library.formats.records.marc.internal import open_marc
from library.formats.records.values.access import with_access
from tests.formats.records.test_dspace import described
from tests.importing import lines, table, zipped

EU = "info:eu-repo/semantics/"
UNSAID, OPEN, MEMBERS, CLOSED = ("", "", False), ("public", "", False), ("readers", "", False), ("staff", "", False)
REPORTED, UNTIL, OPEN_FROM = ("staff", "", True), ("", "2090-05-01", False), ("public", "2090-05-01", False)


def stated(records):
    [record] = map(with_access, records)
    return record.access, record.embargo_until, bool(record.warnings)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, UNSAID),
        ({"rights": "CC BY 4.0\nAll rights reserved.\nLicensed until 2090-05-01", "Access date": "2090-05-01"}, UNSAID),
        ({"embargo": "No", "Open Access": "Gold", "accessioned": "2090-05-01", "available": "2020-01-01"}, UNSAID),
        ({"access": "Public"}, OPEN),
        ({"access": "readers", "embargo_until": None}, MEMBERS),
        ({"ERİŞİM": "Kapalı"}, CLOSED),
        ({"Quyền truy cập": "Công khai"}, OPEN),
        ({"access": "faculty"}, REPORTED),
        ({"access": True}, REPORTED),
        ({"access": "public", "embargo_until": "2090-05-01"}, OPEN_FROM),
        ({"access": "public", "rights": f"{EU}closedAccess"}, CLOSED),
        ({"embargo_until": "1 May 2090"}, UNTIL),
        ({"embargo_until": "01.05.2090"}, UNTIL),
        ({"embargo_until": "01/05/2090"}, ("", "2090-05-01", True)),
        ({"embargo_until": 2090}, ("", "2091-01-01", True)),
        ({"embargo_until": "2090-12"}, ("", "2091-01-01", True)),
        ({"embargo_until": "2090-02-30"}, REPORTED),
        ({"embargo_until": "31/12/45"}, REPORTED),
        ({"embargo_until": "next spring"}, REPORTED),
        ({"embargo": True}, REPORTED),
        ({"dc.embargo.terms": "6 months"}, REPORTED),
        ({"dc.embargo.terms": "6 months", "dc.embargo.lift": "2090-05-01"}, UNTIL),
        ({"dc.embargo.terms": "forever", "dc.embargo.lift": "2020-01-01"}, ("staff", "2020-01-01", True)),
        ({"dc.date.embargoedUntil[en]": "2090-05-01T00:00:00Z", "embargo start": "2099-01-01"}, UNTIL),
        ({"dc.date.available": "2090-05-01T09:00:00Z"}, UNTIL),
        ({"dc.date.available": "10000-01-01"}, REPORTED),
        ({"rights": f"CC BY\n{EU}openAccess"}, OPEN),
        ({"rights": f"{EU}restrictedAccess"}, MEMBERS),
        ({"rights": f"{EU}embargoedAccess"}, REPORTED),
        ({"rights": f"{EU}embargoedAccess", "dc.date.embargo": "2090-05-01"}, OPEN_FROM),
        ({"rights": f"{EU}partialAccess"}, REPORTED),
        ({"rights": "http://purl.org/coar/access_right/c_14cb"}, CLOSED),
        ({"dc.rights.accessRights": "closedAccess"}, CLOSED),
        ({"rights": "Embargoed until 1 May 2090."}, UNTIL),
        ({"rights": "01.05.2090 tarihine kadar erişime kapalıdır."}, UNTIL),
        ({"rights": "Hạn chế truy cập đến ngày 1 tháng 5 năm 2090"}, UNTIL),
        ({"rights": "Embargoed until further notice (2019)"}, REPORTED),
        ({"rights": "Access restricted to the university's staff and students."}, REPORTED),
        ({"rights": f"{EU}restrictedAccess\nAccess to this thesis is limited to our members."}, MEMBERS),
        ({"rights": f"{EU}openAccess\nNot available online, at the author's request."}, REPORTED),
        ({"rights": "Confidential"}, REPORTED),
        ({"rights": "Bu tez yazarın isteğiyle erişime kapalıdır."}, REPORTED),
        ({"rights": "Tài liệu lưu hành nội bộ"}, REPORTED),
        ({"rights": "An open access article, for unrestricted use.\nUse is restricted to private study."}, UNSAID),
        ({"rights": "Access is not restricted.\nErişime kapalı değildir.\nKhông hạn chế truy cập."}, UNSAID),
        ({"rights": "http://purl.org/eprint/accessRights/ClosedAccess"}, CLOSED),
        ({"rights": "http://publications.europa.eu/resource/authority/access-right/NON_PUBLIC"}, CLOSED),
        ({"documents": [{"security": "public"}, {"security": "staffonly"}]}, CLOSED),
        ({"full_text_status": "restricted"}, MEMBERS),
        ({"visibility": "10 km", "security": "public", "restrictions": "None", "confidential": False}, UNSAID),
        ({"Restricted": "yes"}, REPORTED),
        ({"İzin durumu": "İzinsiz"}, CLOSED),
        ({"Kısıtlama": "01.05.2090"}, UNTIL),
        ({"dc.description.restriction": "Campus only"}, MEMBERS),
        ({"notes": "Embargoed until 2090-05-01"}, UNTIL),
        ({"abstract": "On rye.\n\nEmbargoed until 1 May 2090."}, UNTIL),
        ({"abstract": "Cuba is under an embargo until 2090.", "notes": "On the oil embargo"}, UNSAID),
        ({"dc.date.available": "2090-05"}, ("", "2090-06-01", True)),
        ({"access_right": "embargoed", "embargo_date": "2090-05-01"}, OPEN_FROM),
        ({"access": {"record": "public", "embargo": {"active": True, "until": "2090-05-01"}}}, OPEN_FROM),
    ],
)
def test_fields_and_columns(records_of, fields, expected):
    assert stated(records_of("a.jsonl", lines({"title": "Rye", **fields}))) == expected
    if all(isinstance(value, str) for value in fields.values()):
        for title in ("title", "dc.title"):
            assert stated(records_of("a.csv", table([title, *fields], ["Rye", *fields.values()]))) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("0\\$aAccess copy available to the general public.", OPEN),
        ("\\\\$aOpen access.", OPEN),
        ("0\\$fUnrestricted online access$2star", OPEN),
        ("1\\$aBy password.$fOnline access with authorization$2star", MEMBERS),
        ("1\\$aAccess restricted to subscribers.", MEMBERS),
        ("1\\$fNo online access$2star", CLOSED),
        ("1\\$aRestricted access.", REPORTED),
        ("\\\\$aAsk the donor.", REPORTED),
        ("1\\$fPreview only$2star", REPORTED),
        ("1\\$5DLC", REPORTED),
        ("0\\$aClosed to all but the family.", REPORTED),
        ("1\\$aEmbargoed at the author's request.$g20900501", UNTIL),
        ("1\\$aClosed for investigators until May 1, 2090.", UNTIL),
        ("0\\$aEmbargoed.", REPORTED),
        (f"1\\$a{EU}embargoedAccess$g20900501", OPEN_FROM),
    ],
)
def test_marc(records_of, note, expected):
    marc = f"=LDR  00000nam a2200000 a 4500\n=245  00$aRye\n=506  {note}\n"
    assert stated(records_of("a.mrk", marc.encode())) == expected


def test_the_end_of_an_embargo_is_not_the_documents_date(records_of):
    for dates, day in (("", ""), ("<dc:date>2020-03-04T10:00:00Z</dc:date>", "2020-03-04")):
        written = f"""<record xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Rye</dc:title>
            <dc:date>info:eu-repo/date/embargoEnd/2090-05-01</dc:date>{dates}<dc:rights>{EU}embargoedAccess</dc:rights>
            <dc:description.provenance>Sent by a student</dc:description.provenance></record>"""
        [record] = records_of("a.xml", written.encode())
        assert (stated([record]), record.date, record.abstract) == (OPEN_FROM, day, "")


@pytest.mark.parametrize(
    ("value", "contents", "expected"),
    [
        (("embargo", "lift", "", "2090-05-01"), "", UNTIL),
        (("date", "embargo", "", "2090-05-01"), "", UNTIL),
        (("rights", "embargoterms", "", "two years"), "", REPORTED),
        (("description", "embargo", "", "2090-05-01"), "", UNTIL),
        (("date", "accessioned", "", "2020-01-01"), "\tpermissions:-r 'Anonymous'", UNSAID),
        (("date", "issued", "", "2020"), "\tpermissions:-r 'Examiners'", REPORTED),
    ],
)
def test_an_item_of_dspace(records_of, value, contents, expected):
    item = {"1/dublin_core.xml": described("dc", ("title", "none", "", "Rye"), value), "1/a.txt": "Rye."}
    [record] = records_of("a.zip", zipped(item | {"1/contents": f"a.txt\tbundle:ORIGINAL{contents}"}))
    assert stated([record]) == expected
    assert not record.date.startswith("2090")


@pytest.mark.parametrize(
    ("reader", "expected"),
    [
        ('CONTEXTCLASS="GENERAL PUBLIC"', UNSAID),
        ('CONTEXTCLASS="GENERAL PUBLIC" start-date="2090-05-01" in-effect="false"', UNTIL),
        ('CONTEXTCLASS="REPOSITORY MGR"', REPORTED),
    ],
)
def test_the_policy_in_an_archival_package(records_of, reader, expected):
    mets = f"""<mets OBJID="hdl:1/7" TYPE="DSpace ITEM" xmlns="http://www.loc.gov/METS/"
      PROFILE="http://www.dspace.org/schema/aip/mets_aip_1_0.xsd" xmlns:xlink="http://www.w3.org/1999/xlink">
      <amdSec ID="a"><RightsDeclarationMD><Context {reader}><Permissions DISPLAY="true"/></Context>
      </RightsDeclarationMD></amdSec><fileSec><fileGrp USE="ORIGINAL">
      <file ID="f" ADMID="a"><FLocat xlink:href="b.txt"/></file></fileGrp></fileSec></mets>"""
    assert stated(records_of("ITEM.zip", zipped({"mets.xml": mets, "b.txt": "Rye."}))) == expected


def test_an_export_overrules_the_statements_that_it_still_holds():
    record = Record(access="public", held_as=3, rights=f"{EU}closedAccess", metadata={"embargo": "2090-05-01"})
    assert stated([record]) == OPEN


def test_internal_fields_are_known_by_name():
    internal = ["dc.description.provenance[en]", "Internal note", "nonPublicNote", "İç not", "Ghi chú nội bộ", "E-mail"]
    others = {"note": "a", "shelf": "b", "international title": "c", "costume": "d"}
    metadata = dict.fromkeys(internal, "x") | others | {"copies": [{"price": "x", "shelf": "e"}]}
    assert open_metadata(metadata) == others | {"copies": [{"shelf": "e"}]}
    assert hidden_values(metadata) == ["x"] * 7


def test_the_public_gets_only_the_fields_that_are_known_to_describe():
    shown = ["Shelf", "Anabilim Dalı", "Số trang", "dc.relation.ispartof[en]", "Journal", "Public note", "format"]
    others = ["Notes", "Grade", "Öğrenci No", "Not for public", "Không công khai", "dc.description.provenance"]
    assert list(filter(is_kept_from_public, shown + others)) == others


def test_a_marc_record_loses_its_local_and_private_fields(records_of):
    fields = [
        "245  00$aRye",
        "490  0\\$aGrains",
        "500  \\\\$ax$9field:Internal note",
        "541  \\\\$ax",
        "561  1\\$aOwned",
    ]
    fields += ["590  \\\\$ax", "690  \\\\$aFarming", "852  \\\\$hA 1$xx", "880  \\\\$6590-01$ax", "952  \\\\$gx"]
    written = "".join(f"={field}\n" for field in ["LDR  00000nam a2200000 a 4500", *fields])
    [record] = records_of("a.mrk", written.encode())
    shown = kept.loads(open_marc(record.marc))
    assert [field.value() for field in shown] == ["Rye", "Grains", "Owned", "Farming", "A 1"]
