import pytest

from library.models import Document, Job, JobStatus, Keywords
from library.models.search import SearchSegment
from library.services.filing import after_filing, filing_batches
from library.services.intake import admitting
from library.services.search import search_segments
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


def with_keywords():
    while after_filing.do_next_batch():
        pass
    return set(Keywords.objects.values_list("document__external_id", flat=True))


def test_while_an_import_is_filed_only_a_single_upload_gets_its_keywords():
    take(record("Rivers flood the plain.", id="first", language="en"))
    file_everything()
    take(record("Hills stand above it.", id="second", language="en"))
    admitting.admit_one(record("Rivers flood the plain.", id="upload", language="en"), None)
    filing_batches.file_next_batch(express=True)
    assert with_keywords() == {"upload"}

    file_everything()
    reading = Job.objects.create(kind="import", status=JobStatus.RUNNING)
    assert with_keywords() == {"upload"}

    reading.delete()
    assert with_keywords() == {"first", "second", "upload"}
    assert Document.objects.get(external_id="upload").similar_to.external_id == "first"


def test_the_segments_of_single_uploads_are_merged():
    for number in range(search_segments.MERGED_AT):
        add(text=f"Rivers flood {number} plains.", language="en")
    after_filing.do_next_batch()
    assert SearchSegment.objects.get().document_count == search_segments.MERGED_AT
