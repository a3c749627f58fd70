from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from lxml.html import fromstring

from library.models import Document, Job
from library.services import dashboard
from library.services.base import jobs
from library.services.documents import bin, labels
from library.services.promise import preferences
from library.services.topics.schemes import main_scheme
from tests.samples import add, arrive, record, trained_library

pytestmark = pytest.mark.django_db
HOME = "/admin/"


def test_an_empty_library_shows_the_next_step_and_that_no_worker_runs(admin_client):
    html = admin_client.get(HOME).text
    assert "The library is empty" in html
    assert reverse("admin:imports") in html
    assert "No worker is running" in html


def test_it_shows_the_promise_what_waits_and_what_failed(admin_client):
    model = trained_library()
    add(text="Bu kitap çok güzel.", language="tr")
    failed = add(record(file=("broken.pdf", b"%PDF-1.4\nbroken")))
    html = admin_client.get(HOME).text
    assert "Target precision: 80.0%" in html
    assert f"<strong>{model.policy['precision']:.1%}</strong>" in html
    assert f"{model.evaluation['accuracy']:.1%}" in html
    assert "There is no model for its language yet." in html
    assert "broken.pdf" in html
    admin_client.post(reverse("admin:documents_retry"))
    assert Document.objects.get(pk=failed.pk).status == "pending"


def test_arrivals_fall_on_the_days_of_the_librarys_time_zone():
    with timezone.override("Asia/Ho_Chi_Minh"):
        midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
        for number, before in enumerate([timedelta(0), timedelta(seconds=1), timedelta(days=13), timedelta(days=14)]):
            Document.objects.filter(pk=add(text=f"Text {number}.").pk).update(created_at=midnight - before)
        bin.trash(Document.objects.filter(pk=add().pk))
        assert [day.total for day in dashboard.arrivals()] == [1, *[0] * 11, 1, 1]
    assert dashboard.stock(main_scheme()).total == 4


@pytest.mark.parametrize("page", ["admin:index", "admin:jobs", "admin:review"])
def test_queries_do_not_grow_with_documents_or_jobs(queries_of, admin_user, page):
    def grow(number):
        add(text=f"Waiting {number}.", language="en")
        add(text=f"Filed {number}.", language=["en", "tr", "vi"][number], topics=[f"Topic {number}"])
        add(record(file=(f"{number}.pdf", b"%PDF-1.4\nbroken" + bytes([65 + number]))))
        jobs.submit("train", {"language": str(number)}, admin_user)
        return queries_of(reverse(page))

    for language in ("en", "tr", "vi"):
        add(text=f"The first in {language}.", language=language, topics=["First"])
    assert grow(0) == grow(1) == grow(2)


def test_a_job_shows_its_progress_and_can_be_cancelled(admin_client):
    job = jobs.create_here("train", {"language": "tr"})
    Job.objects.update(progress=0.4, step="Counting words")
    for page in (HOME, reverse("admin:jobs")):
        assert "40% Counting words" in admin_client.get(page).text
    reply = admin_client.post(reverse("admin:job_cancel", args=[job.pk]), follow=True)
    assert "Stopping" in reply.text
    assert Job.objects.get().cancel_requested


def test_no_list_gives_away_the_topic_of_a_document_drawn_for_a_spot_check(admin_client):
    trained_library()
    preferences.change(spot_check_share=1)
    arrive(6)
    drawn = Document.objects.filter(spot_check__isnull=False).latest("id")

    def chips():
        upload = admin_client.get(reverse("admin:upload_progress"), {"document": drawn.pk}).json()
        pages = [admin_client.get(HOME).text, admin_client.get(reverse("admin:documents")).text]
        link = f"a[@href='{reverse('admin:document', args=[drawn.pk])}']"
        rows = [fromstring(page).xpath(f"//li[.//{link}]")[-1] for page in pages]
        rows.append(fromstring(upload[f"document-{drawn.pk}"]["html"]))
        return [len(row.find_class("cm-topic")) for row in rows]

    assert chips() == [0, 0, 0]
    labels.confirm(drawn, drawn.topics, None)
    assert chips() == [1, 1, 1]
