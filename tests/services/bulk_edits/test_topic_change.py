import pytest

from library.formats.records.marc.outgoing import marc_of
from library.models import MAIN, Document, Label, LabelChange, LabelSource, Topic
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing, labels
from library.services.promise import preferences, spot_checks
from library.services.search import export
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic
from library.services.training.training_jobs import confirmed_examples
from tests.bulk_editing import applied, carried_out, drafted, on_topics, undone
from tests.further_scheme import SKY, placement, standing
from tests.placing import confirm, guess, standings, three_schemes, topic
from tests.samples import add, file_everything, record, take, trained_library

pytestmark = pytest.mark.django_db


def documents(count):
    return [add(text=f"This is the text of the document with number {n}.", language="en") for n in range(count)]


@pytest.fixture
def schemes():
    three_schemes()


@pytest.mark.parametrize(("held", "other"), [("Art", "Law"), ("Skies", "Farms")])
@pytest.mark.parametrize("action", ["add", "remove", "replace", "set"])
def test_each_action_does_what_was_previewed_in_its_scheme_alone_and_is_undone(schemes, action, held, other):
    imported, guessed, waiting, both = made = documents(4)
    scheme = topic(held).scheme_id
    confirm(imported, held), guess(guessed, held, archived=True), guess(waiting, held), confirm(both, "Thesis")
    labels.confirm(both, [topic(held).pk, topic(other).pk], None, scheme_id=scheme)
    before = [(standings(own), placement(own, scheme).label_source) for own in made]
    removed, unsure, two, one = ("review", "topic_removed"), ("review", "unsure"), [held, other], [other]
    expected, effects = {
        "add": ([two, two, one, two], {"ends_evidence": 1, "accepts_models_topics": 1, "files": 1}),
        "remove": ([removed, removed, unsure, one], {"loses_last_topic": 2, "ends_evidence": 1}),
        "replace": ([one, one, unsure, one], {"ends_evidence": 2}),
        "set": ([one, one, one, one], {"ends_evidence": 2, "files": 1}),
    }[action]

    named = other if action in ("add", "set") else held
    edit = drafted(on_topics(action, named, by=[other] if action == "replace" else []))
    assert edit.preview["effects"] == effects
    assert [standings(own) for own in made] == [own for own, _source in before]
    edit = carried_out(edit)
    assert edit.results == edit.preview["outcomes"]
    assert [standing(own, scheme) for own in made] == [
        own if isinstance(own, tuple) else ("confirmed", own) for own in expected
    ]
    assert standing(both, topic("Thesis").scheme_id) == ("confirmed", ["Thesis"])

    assert undone(edit).results["restored"] == edit.results["changed"]
    assert [(standings(own), placement(own, scheme).label_source) for own in made] == before


def test_models_learn_from_a_bulk_label_but_it_is_no_evidence(schemes):
    edited, untouched, guessed = documents(3)
    confirm(edited, "Art"), confirm(untouched, "Law"), guess(guessed, "Law", archived=True)
    LabelChange.objects.all().delete()
    edit = applied(on_topics("add", "Law"))
    assert LabelChange.objects.filter(language="en").exists()

    def evidence():
        return {example.key: example.evidence for example in confirmed_examples("en")}

    assert evidence() == {edited.pk: False, untouched.pk: True}
    undone(edit)
    assert evidence() == {edited.pk: True, untouched.pk: True}


def test_what_a_model_filed_can_be_left_alone(schemes):
    [guessed] = documents(1)
    guess(guessed, "Art", archived=True)
    assert drafted(on_topics("add", "Law", spare_automatic=True)).preview["outcomes"] == {"unchanged": 1}


def test_a_class_takes_the_place_of_the_broader_one_that_a_model_filed_at(schemes):
    save_topic(Topic(name="Opera", parent=topic("Art")))
    [document] = documents(1)
    guess(document, "Art", archived=True)
    Document.objects.update(reason="broader_class")
    edit = applied(on_topics("add", "Opera"))
    assert standing(document, MAIN) == ("confirmed", ["Opera"])
    undone(edit)
    assert (standing(document, MAIN), placement(document, MAIN).partial) == (("automatic", ["Art"]), "broader_class")


def test_spot_checks_are_neither_answered_nor_lost(schemes):
    waiting, answered = documents(2)
    guess(waiting, "Art", drawn=True), guess(answered, "Art", drawn=True)
    assert not spot_checks.answer(Document.objects.get(pk=answered.pk), [topic("Law").pk], None)
    assert applied(on_topics("add", "Art")).results == {"changed": 1, "spot_check": 1}
    assert spot_checks.open_checks().get().document == waiting
    measure = spot_checks.measure(answered.spot_check.get().round)
    assert (measure.checked, measure.right) == (1, 0)


def test_no_model_gives_a_removed_topic_back():
    trained_library()

    preferences.change(spot_check_share=0)
    document = add(text=SKY, language="en")
    assert standing(document, MAIN) == ("automatic", ["Astronomy"])
    applied(on_topics("remove", "Astronomy"), document)
    assert editing.file_again(Document.objects.filter(pk=document.pk)) == 1
    file_everything()
    assert standing(document, MAIN) == ("review", "topic_removed")


def test_an_import_does_not_bring_a_removed_topic_back_but_may_bring_another(schemes):
    document = add(id="1", topics=["Art"])
    applied(on_topics("remove", "Art"))
    [again] = take(record(id="1", topics=["Art"]), update=True)
    assert "a librarian removed" in again.message
    assert standing(document, MAIN) == ("review", "topic_removed")
    take(record(id="1", topics=["Law"]), update=True)
    assert standing(document, MAIN) == ("confirmed", ["Law"])


def test_a_label_given_after_the_preview_stands(schemes):
    seen, relabelled, binned, purged = documents(4)
    edit = drafted(on_topics("set", "Art"))
    confirm(relabelled, "Law", LabelSource.REVIEW)
    bin.trash(Document.objects.filter(pk__in=[binned.pk, purged.pk]))
    bin.purge(Document.objects.filter(pk=purged.pk))
    assert carried_out(edit).results == {"changed": 1, "newer": 1, "gone": 2}
    assert [standing(own, MAIN)[1] for own in (seen, relabelled, binned)] == [["Art"], ["Law"], "no_model"]


@pytest.mark.parametrize(("held", "other"), [("Art", "Law"), ("Skies", "Farms")])
def test_a_models_topic_that_came_after_the_preview_is_overruled_but_never_accepted(schemes, held, other):
    [document], scheme = documents(1), topic(held).scheme_id
    adding, setting = drafted(on_topics("add", other)), drafted(on_topics("set", other))
    assert adding.preview["effects"] == {"files": 1}
    guess(document, held, archived=True)
    assert (carried_out(adding).results, standing(document, scheme)) == ({"newer": 1}, ("automatic", [held]))
    assert (carried_out(setting).results, standing(document, scheme)) == ({"changed": 1}, ("confirmed", [other]))


def test_labels_given_in_bulk_after_the_preview_stay_but_an_earlier_edit_is_built_on(schemes):
    queued, edited, accepted = made = documents(3)
    earlier = drafted(on_topics("add", "Art"), queued)
    edit = drafted(on_topics("set", "Law"))
    carried_out(earlier), applied(on_topics("add", "Art"), edited), confirm(accepted, "Art", LabelSource.BULK)
    assert carried_out(edit).results == {"changed": 1, "newer": 2}
    assert [standing(own, MAIN)[1] for own in made] == [["Law"], ["Art"], ["Art"]]


def test_undoing_spares_later_labels_even_the_same_ones_but_not_for_other_work(schemes):
    corrected, agreed, retitled, classed = made = documents(4)
    edit = applied(on_topics("add", "Art"))
    confirm(corrected, "Law", LabelSource.REVIEW), confirm(agreed, "Art", LabelSource.REVIEW)
    editing.edit(retitled, {"title": "New"}, None), applied(on_topics("add", "Skies"), classed)
    assert undone(edit).results == {"restored": 2, "spared": 2}
    assert [standing(own, MAIN)[1] for own in made] == [["Law"], ["Art"], "no_model", "no_model"]
    assert (Document.objects.get(pk=retitled.pk).title, standings(classed)[1]) == ("New", ("confirmed", ["Skies"]))


def test_edits_on_top_of_each_other_are_undone_from_the_last(schemes):
    [document] = documents(1)
    first, second, third = (applied(on_topics(action, "Art")) for action in ("add", "remove", "add"))
    assert undone(first).results == {"spared": 1}
    assert [undone(edit).results for edit in (third, second, first)] == [{"restored": 1}] * 3
    assert standing(document, MAIN) == ("review", "no_model")


def test_merges_are_followed_and_a_retired_topic_is_refused(schemes):
    save_topic(Topic(name="Music"))
    [document] = documents(1)
    edit, doomed = drafted(on_topics("add", "Music")), drafted(on_topics("add", "Law"))
    topic_merging.merge(topic("Music").pk, topic("Art").pk), topic_merging.retire(topic("Law").pk)
    with pytest.raises(LibraryError, match="retired"):
        carried_out(doomed)
    carried_out(edit)
    assert Label.objects.get(document=document).topics == [topic("Art").pk]


@pytest.mark.parametrize(("held", "other"), [("Art", "Law"), ("Skies", "Farms")])
def test_marc_calls_an_edited_label_machine_made_only_while_it_has_a_models_topic(schemes, held, other):
    def methods():
        records = map(marc_of, export.records_of(Document.objects.all()))
        return [[field.indicator1 for field in marc.get_fields("883")] for marc in records]

    confirmed, guessed, accepted, _unfiled = documents(4)
    confirm(confirmed, held), guess(guessed, held, archived=True)
    labels.confirm(accepted, [topic(held).pk], None, source=LabelSource.BULK, scheme_id=topic(held).scheme_id)
    applied(on_topics("add", other))
    assert methods() == [[], ["1", "1"], ["1", "1"], []]
    removal = applied(on_topics("remove", held))
    assert methods() == [[], [], [], []]
    undone(removal)
    assert methods() == [[], ["1", "1"], ["1", "1"], []]
