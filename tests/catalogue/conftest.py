import pytest


@pytest.fixture
def library(db):
    from tests.public import open_catalogue  # not before Django is set up

    open_catalogue()
