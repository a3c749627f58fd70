"""From when a program must ask for changed documents next time, if it is to miss none."""

from datetime import datetime

from django.db import connection

from library.services.base import locks

# A transaction has no id until its first row is written, which is a moment after that row was stamped.
_OLDEST_WRITER = """
    SELECT least(statement_timestamp(), min(xact_start)) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND application_name <> %s
      AND (backend_xid IS NOT NULL OR state = 'active')
"""


def settled_until() -> datetime:
    """Any change that a later query does not see has this `changed_at` or a later one.

    It is stamped when it is written, but seen only when its transaction ends.
    """
    with connection.cursor() as cursor:
        cursor.execute(_OLDEST_WRITER, [locks.BACKUP_APPLICATION])
        return cursor.fetchone()[0]
