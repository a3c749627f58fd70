import pytest
from django.db import connection

from library.models import Document, Job, JobStatus, Keywords
from library.services.filing import after_filing, filing_batches
from library.services.intake import admitting
from tests.samples import file_everything, record, take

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


def test_no_search_term_is_left_waiting_outside_the_index():
    def merged_pages():
        with connection.cursor() as cursor:
            cursor.execute("SELECT gin_clean_pending_list('search_terms')")
            return cursor.fetchone()[0]

    take(record("Rivers flood the plain."))
    file_everything()
    assert merged_pages() > 0
    take(record("Hills stand above it."))
    file_everything()
    after_filing.do_next_batch()
    assert merged_pages() == 0
