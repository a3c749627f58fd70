from pathlib import Path

import pytest
from django.db import connection

from library.models import MAIN, DoubtfulLabel, Scheme, SpotCheck, TrainingInput, Work
from library.services.backups import restoring
from library.services.promise import spot_checks, tightening

BACKUP = Path(__file__).parents[2] / "fixtures" / "library-format-2.zip"
ROWS_OF_FORMAT_2 = """
    INSERT INTO library_spotcheck (document_id, round_id, topics, confidence, lot) VALUES (2, 1, '{1}', 0.9, 0.01);
    INSERT INTO library_doubtfullabel (document_id, topics, suggested, strength, settled)
    VALUES (2, '{1}', '{2}', 0.5, true);
    INSERT INTO library_tightening (language, floor, kept, target, checked, "right", since, affected, created_at)
    VALUES ('en', 0.7, 0.5, 0.8, 20, 10, now(), 0, now());
    INSERT INTO library_work (document_id, stage, priority, size, attempts) VALUES (2, 'filing', 3, 0, 0);
    SET CONSTRAINTS ALL IMMEDIATE;
    SET CONSTRAINTS ALL DEFERRED;
"""


@pytest.mark.django_db(transaction=True)
def test_an_earlier_librarys_target_and_checks_become_the_main_schemes(monkeypatch):
    def fill_with_more(*arguments):
        fill(*arguments)
        with connection.cursor() as cursor:
            cursor.execute(ROWS_OF_FORMAT_2)

    fill = restoring._fill_tables
    monkeypatch.setattr(restoring, "_fill_tables", fill_with_more)
    restoring.restore(BACKUP)
    assert (Scheme.objects.get().target_precision, tightening.in_force().get().floor) == (0.8, 0.7)
    assert (spot_checks.measures("en")[0].checked, Work.objects.get().schemes) == (1, [MAIN])
    assert list(TrainingInput.objects.values_list("scheme", "language")) == [(MAIN, "en")]
    for table in (SpotCheck, DoubtfulLabel):
        row = table.objects.get(document=2, scheme=MAIN, topics=[1])
        row.pk, row.scheme_id = None, MAIN + 1
        row.save()
        assert table.objects.filter(document=2).count() == 2
