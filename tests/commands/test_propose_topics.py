import json

import pytest
from django.core.management import call_command

from library.models import ProposedTopic, Topic
from tests.proposing import FIELDS, SIZES, arrive

pytestmark = pytest.mark.django_db


def test_it_prints_the_groups_with_their_documents_and_stores_nothing(capsys):
    arrive()
    call_command("propose_topics", json=True)
    groups = json.loads(capsys.readouterr().out)
    assert [(set(group["keywords"]), set(group["external_ids"])) for group in groups] == [
        (set(FIELDS[field].split()), {f"{field}-{number}" for number in range(size)}) for field, size in SIZES.items()
    ]
    call_command("propose_topics", language="en")
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0], len(lines)) == (f"{groups[0]['name']} (en, 16 documents)", 3 * 7)
    assert (Topic.objects.count(), ProposedTopic.objects.count()) == (0, 0)


def test_a_language_without_enough_documents_gives_an_empty_list_and_says_why(capsys):
    arrive()
    call_command("propose_topics", language="tr", json=True)
    printed = capsys.readouterr()
    assert (json.loads(printed.out), "at least 10 documents" in printed.err) == ([], True)
