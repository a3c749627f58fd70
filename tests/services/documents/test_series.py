import pytest

from library.services.documents.series import series_of
from library.services.training import training_jobs
from tests.importing import lines, run_import

MARC = '{"leader":"00000nab a2200000 a 4500","fields":[{"773":{"ind1":"0","ind2":" ","subfields":[{"t":"Tarım"}]}}]}'


@pytest.mark.parametrize(
    ("metadata", "marc", "identifiers", "serial"),
    [
        ({"Journal": "Tarım"}, "", [], "tarım"),
        ({"dc.relation.ispartofseries[tr]": "Tarım; 12"}, "", [], "tarım"),
        ({"source": ["Tarım; Vol. 3 No. 2 (2020); 1-9"]}, "", [], "tarım"),
        ({}, MARC, [], "tarım"),
        ({"pages": "12"}, "", ["9780306406157", "1300-011X"], "1300-011x"),
        ({"journal": ""}, None, [], "the press"),
    ],
)
def test_a_serial_is_found_wherever_a_catalogue_names_it(metadata, marc, identifiers, serial):
    assert series_of(metadata, marc, identifiers, "The Press", [], None) == (f"serial {serial}",)


@pytest.mark.django_db
def test_training_knows_each_documents_journal_author_and_import():
    article = {"text": "On wheat.", "topics": ["Crops"], "language": "en", "journal": "Harvest", "authors": ["A", "B"]}
    imported = run_import("list.jsonl", lines(article))
    [example] = training_jobs.confirmed_examples("en")
    assert example.series == ("serial harvest", "author a", f"import {imported.pk}")
