import json

import pytest
from django.core.management import CommandError, call_command

from library.models import ComparisonResult, TrainedModel
from tests.further_scheme import SKY, labelled_scheme, standing
from tests.samples import add

pytestmark = pytest.mark.django_db


def test_train_and_classify_take_a_scheme_and_without_one_mean_the_main_one(tmp_path, capsys):
    dewey, held = labelled_scheme(in_main=False), add(text=SKY)
    with pytest.raises(CommandError, match=r"nothing to learn from.*name it: dewey"):
        call_command("train")
    call_command("train", "--scheme", "dewey")
    assert "dewey-en v1 (linear) is active: 80 documents" in capsys.readouterr().out
    assert standing(held, dewey.pk) == ("automatic", ["Skies"])
    (path := tmp_path / "sky.txt").write_text(SKY)
    for named, expected in (([], ("main", [])), (["--scheme", "dewey"], ("dewey", ["Skies"]))):
        call_command("classify", path, "--json", *named)
        reply = json.loads(capsys.readouterr().out)
        assert (reply["scheme"], reply["topics"]) == expected


def test_compare_takes_a_scheme_and_activates_no_result_of_another():
    dewey = labelled_scheme()
    call_command("compare", "--scheme", "dewey", "--method", "linear", "--folds", "2")
    result = ComparisonResult.objects.get().pk
    with pytest.raises(CommandError, match="is of the scheme dewey, not main"):
        call_command("compare", "--scheme", "main", "--activate", result)
    call_command("compare", "--activate", result)
    assert TrainedModel.objects.get(active=True).scheme == dewey
