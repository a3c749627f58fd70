"""What follows filing: tidying the search index, near-duplicates, keywords."""

from library.models import Job, JobStatus, Priority, Stage, Work
from library.services.documents import keywords, near_duplicates
from library.services.search import search_index


def do_next_batch() -> int:
    """Returns 0 if there was nothing to do. While an import is being filed, it serves only single uploads.

    A low priority would not do: half of this work is PostgreSQL's, which has no priorities.
    """
    importing = (
        Job.objects.filter(kind="import", status=JobStatus.RUNNING).exists()
        or Work.objects.filter(stage=Stage.FILING, priority=Priority.BULK).exists()
    )
    priority = Priority.EXPRESS if importing else Priority.AGAIN
    indexed = search_index.merge_next() + search_index.renew_next_batch()
    return indexed + (near_duplicates.flag_next_batch(priority) or keywords.find_pending_keywords(priority))
