from library.formats.record import Subject
from tests.importing import zipped


def described(schema, *values):
    elements = (
        f'<dcvalue element="{name}" qualifier="{qualifier}" language="{language}">{text}</dcvalue>'
        for name, qualifier, language, text in values
    )
    return f'<dublin_core schema="{schema}">{"".join(elements)}</dublin_core>'


ITEM = {
    "1/dublin_core.xml": described(
        "dc",
        ("title", "none", "en_US", "Rye"),
        ("title", "none", "tr_TR", "Çavdar"),
        ("language", "iso", "", "tr"),
        ("contributor", "author", "", "Örnek, Ayşe"),
        ("contributor", "advisor", "", "Ak, Su"),
        ("date", "accessioned", "", "2021-03-04T10:00:00Z"),
        ("date", "issued", "", "2019"),
        ("description", "sponsorship", "", "A fund"),
        ("subject", "none", "", "Tarım"),
        ("type", "none", "", "masterThesis"),
    ),
    "1/metadata_thesis.xml": described("thesis", ("degree", "grantor", "", "Ege"), ("degree", "name", "", "MSc")),
    "1/contents": "data.csv\tbundle:ORIGINAL\nlicense.txt\tbundle:LICENSE\ndata.csv.txt\tbundle:TEXT\n",
    "1/handle": "123/7\n",
    "1/collections": "123/2\n",
    "1/data.csv": "title,text\nA,B\n",
    "1/data.csv.txt": "A B",
    "1/license.txt": "Granted.",
}


def test_an_item_is_one_record_with_its_file(records_of):
    [record] = records_of("export.zip", zipped(ITEM))
    assert (record.id, record.title, record.file.name, record.date) == ("123/7", "Çavdar", "data.csv", "2019")
    assert (record.authors, record.topics, record.type) == (["Örnek, Ayşe"], [Subject("Tarım")], "master's thesis")
    assert record.contributors == [{"name": "Ak, Su", "role": "adviser"}, {"name": "Ege", "role": "institution"}]
    assert (record.abstract, record.metadata["description.sponsorship"]) == ("", ["A fund"])
    assert (record.metadata["thesis.degree.name"], record.warnings) == (["MSc"], [])


def test_no_file_of_an_item_is_lost_or_missed_in_silence(records_of):
    files = {"1/contents": "a.txt\nb.txt\tprimary:true\ngone.txt\n", "1/a.txt": "A", "1/b.txt": "B"}
    [item] = records_of("export.zip", zipped({"1/dublin_core.xml": ITEM["1/dublin_core.xml"], **files}))
    assert [file.name for file in (item.file, *item.further_files)] == ["b.txt", "a.txt"]
    assert ["gone.txt" in warning for warning in item.warnings] == [True]


def test_a_description_that_is_sent_alone_says_what_is_missing(records_of):
    [record] = records_of("dublin_core.xml", ITEM["1/dublin_core.xml"])
    assert (record.title, "without its files" in record.warnings[0]) == ("Çavdar", True)


def test_an_archival_package_gives_its_file_its_own_name(records_of):
    def title(text):
        return f'<dim:field mdschema="dc" element="title">{text}</dim:field>'

    mets = f"""<mets OBJID="hdl:123/7" TYPE="DSpace ITEM" xmlns="http://www.loc.gov/METS/"
      PROFILE="http://www.dspace.org/schema/aip/mets_aip_1_0.xsd" xmlns:xlink="http://www.w3.org/1999/xlink"
      xmlns:dim="http://www.dspace.org/xmlns/dspace/dim"><dmdSec>{title("Rye")}</dmdSec>
      <amdSec ID="a">{title("rye.txt")}</amdSec><fileSec>
      <fileGrp USE="ORIGINAL"><file ID="f" ADMID="a"><FLocat xlink:href="bitstream_1.txt"/></file></fileGrp>
      <fileGrp USE="LICENSE"><file ID="g"><FLocat xlink:href="bitstream_2.txt"/></file></fileGrp></fileSec></mets>"""
    [record] = records_of("ITEM.zip", zipped({"mets.xml": mets, "bitstream_1.txt": "Rye.", "bitstream_2.txt": "Yes."}))
    assert (record.id, record.title, record.file.name) == ("123/7", "Rye", "rye.txt")
