import logging
import sys

import pytest
from django.db import DataError, connection, transaction

from library.machine.logs import DiscreetFormatter, NoRepeats

SECRET = "a patient's diagnosis"


def logged():
    return DiscreetFormatter().format(logging.makeLogRecord({"msg": "Failed.", "exc_info": sys.exc_info()}))


@pytest.mark.django_db
def test_a_database_error_is_logged_with_its_place_but_not_the_text_it_quotes(monkeypatch):
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT %s::int", [SECRET])
    except DataError:
        discreet = logged()
        monkeypatch.setenv("CLASSMARK_LOG_DETAILS", "1")
        detailed = logged()
    assert "InvalidTextRepresentation" in discreet
    assert "test_logs.py" in discreet
    assert SECRET not in discreet
    assert SECRET in detailed


def test_a_cause_that_quotes_nothing_is_logged_in_full():
    try:
        raise OSError(28, "No space left on device")
    except OSError:
        assert "No space left on device" in logged()


def test_the_same_warning_is_logged_once_in_a_while():
    no_repeats = NoRepeats()
    warnings = [("full", 0), ("full", 1), ("down", 2), ("full", NoRepeats.SECONDS + 1)]
    records = [logging.makeLogRecord({"msg": text, "created": at, "levelno": logging.WARNING}) for text, at in warnings]
    assert [no_repeats.filter(record) for record in records] == [True, False, True, True]
