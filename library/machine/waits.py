"""Lets tests on real processes shorten leases and waits for locks, so that none has to sit one out."""

import os

FACTOR_VARIABLE = "CLASSMARK_TEST_WAIT_FACTOR"


def scaled(seconds: float) -> float:
    return seconds * float(os.environ.get(FACTOR_VARIABLE, 1))
