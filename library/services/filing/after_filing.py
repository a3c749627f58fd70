"""What follows filing: tidying the search index, near-duplicates, keywords."""

from library.models import Job, JobStatus, Priority, Stage, Work
from library.services.documents import keywords, near_duplicates
from library.services.search import search_index


def do_next_batch() -> int:
    """Returns how many documents it took. While an import is being filed, it serves only single uploads.

    A low priority would not do: half of this work is PostgreSQL's, which has no priorities.
    """
    importing = (
        Job.objects.filter(kind="import", status=JobStatus.RUNNING).exists()
        or Work.objects.filter(stage=Stage.FILING, priority=Priority.BULK).exists()
    )
    if not importing:
        search_index.merge_waiting_terms()
    priority = Priority.EXPRESS if importing else Priority.AGAIN
    return near_duplicates.flag_next_batch(priority) or keywords.find_pending_keywords(priority)
