"""What SKOS says of a concept besides its names: in, through changes, and out again."""

import io

import pytest
from lxml import html
from rdflib import SKOS, Graph, Literal, Namespace

from library.models import Topic
from library.services.backups import restoring
from library.services.backups.making import back_up
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.topics.vocabularies import export_topics, import_topics
from tests.backups import empty_the_library
from tests.samples import add

pytestmark = pytest.mark.django_db

X = Namespace("http://x.example/")
PREFIXES = f"@prefix s: <{SKOS}> . @prefix : <{X}> . @prefix r: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
THESAURUS = '''
    :bio a s:Concept; s:prefLabel "Biology"@en .
    :chem a s:Concept; s:prefLabel "Chemistry"@en; s:narrower :biochem .
    :food a s:Concept; s:prefLabel "Food"@en .
    :enzyme a s:Concept; s:prefLabel "Enzymes"@en; s:broader :biochem; s:definition [r:value "Catalysts."@en] .
    :biochem a s:Concept; s:prefLabel "Biochemistry"@en; s:broader :bio, :elsewhere; s:related :food, :far;
        s:scopeNote """Not <b>drugs</b>.\nSee there."""@en, "İlaçlar hariç."@tr; s:historyNote "Since 1990.";
        s:exactMatch <http://other.example/1>; s:closeMatch <javascript:alert(1)> .
'''


def load(turtle=THESAURUS, **options):
    return import_topics(io.BytesIO((PREFIXES + turtle).encode()), "thesaurus.ttl", **options)


def topic(name):
    return Topic.objects.get(uri=X[name])


def exported(name, kind, syntax="turtle"):
    graph = Graph().parse(data=export_topics(syntax), format="turtle" if syntax == "turtle" else "xml")
    return set(graph.objects(X[name], SKOS[kind]))


@pytest.mark.parametrize("syntax", ["turtle", "rdfxml"])
def test_everything_that_went_in_comes_out(syntax):
    load()
    assert exported("biochem", "broader", syntax) == {X.bio, X.chem, X.elsewhere}
    assert exported("biochem", "related", syntax) == {X.food, X.far}
    assert exported("food", "related", syntax) == {X.biochem}
    assert exported("biochem", "scopeNote", syntax) == {
        Literal("Not <b>drugs</b>.\nSee there.", "en"),
        Literal("İlaçlar hariç.", "tr"),
    }
    assert exported("enzyme", "definition", syntax) == {Literal("Catalysts.", "en")}
    assert set(map(str, exported("biochem", "exactMatch", syntax))) == {"http://other.example/1"}


def test_the_same_file_again_and_its_export_change_nothing():
    load()
    assert load().unchanged == 5
    assert import_topics(io.BytesIO(export_topics("turtle")), "topics.ttl").unchanged == 5


def test_a_new_edition_replaces_what_it_speaks_of():
    load()
    load(""":biochem a s:Concept; s:prefLabel "Biochemistry"@en; s:broader :chem; s:definition "Of life."@en;
        s:exactMatch <http://other.example/2> .""")
    changed = topic("biochem")
    assert (changed.parent, changed.also_under) == (topic("chem"), [])
    assert changed.notes == {
        "definition": {"en": ["Of life."]},
        "scopeNote": {"tr": ["İlaçlar hariç."]},
        "historyNote": {"": ["Since 1990."]},
    }
    assert changed.links == {"exactMatch": ["http://other.example/2"], "related": [str(X.far), str(X.food)]}


def test_translations_lists_and_further_mappings_take_nothing_away():
    load()
    before = topic("biochem")
    load(':biochem a s:Concept; s:prefLabel "Biyokimya"@tr .')
    import_topics(io.BytesIO(f"<{X.biochem}>\tBiochemistry\n".encode()), "list.tsv", language="en")
    load(":biochem a s:Concept; s:exactMatch <http://third.example/1> .")
    after = topic("biochem")
    assert (after.notes, after.parent_id, after.also_under) == (before.notes, before.parent_id, before.also_under)
    assert after.links == before.links | {"exactMatch": ["http://other.example/1", "http://third.example/1"]}


def test_a_merge_hands_everything_over_and_the_next_edition_leaves_it_there():
    edition = THESAURUS + ':life a s:Concept; s:prefLabel "Life"@en; s:scopeNote "All of it."@en .'
    load(edition)
    topic_merging.merge(topic("biochem").pk, topic("life").pk)
    for _time in ("after the merge", "after the edition"):
        assert len(exported("life", "scopeNote")) == 3
        assert (exported("food", "related"), exported("life", "related")) == ({X.life}, {X.food, X.far})
        assert (len(exported("life", "exactMatch")), topic("life").also_under) == (1, [topic("chem").pk])
        load(edition)


def test_a_further_broader_topic_that_is_merged_or_retired_hands_its_subtopics_on():
    load()
    topic_merging.merge(topic("chem").pk, topic("food").pk)
    assert topic("biochem").also_under == [topic("food").pk]
    topic_merging.retire(topic("biochem").pk)
    assert (topic("enzyme").parent, topic("enzyme").also_under) == (topic("bio"), [topic("food").pk])
    assert exported("food", "related") == set()
    topic_merging.merge(topic("food").pk, topic("bio").pk)
    assert topic("enzyme").also_under == []


@pytest.mark.django_db(transaction=True)
def test_a_backup_has_them_and_the_tree_goes_back_with_a_restore(tmp_path):
    load()
    before = export_topics("turtle")
    back_up(tmp_path / "library.zip")
    topic_merging.merge(topic("chem").pk, topic("food").pk)
    assert current_tree().get("Chemistry") == topic("food").pk
    empty_the_library()
    restoring.restore(tmp_path / "library.zip")
    assert export_topics("turtle") == before
    assert current_tree().narrower(current_tree().get("Chemistry")) == [topic("biochem").pk]
    assert current_tree().get("Chemistry") == topic("chem").pk


def test_related_topics_follow_a_changed_uri():
    load()
    food = topic("food")
    food.uri = str(X.meals)
    save_topic(food)
    assert exported("biochem", "related") == {X.meals, X.far}


def test_a_topic_has_the_documents_of_those_that_name_it_as_a_further_broader_concept(api):
    load()
    document = add(topics=["Enzymes"], language="en")
    for name, ids in (("Chemistry", [document.pk]), ("Biology", [document.pk]), ("Food", [])):
        assert [found["id"] for found in api.get("/api/v1/documents/", {"topic": name}).json()["results"]] == ids


def test_a_cycle_of_broader_concepts_is_kept_and_ends():
    load(':a s:prefLabel "A"; s:broader :b . :b s:prefLabel "B"; s:broader :c . :c s:prefLabel "C"; s:broader :a, :c .')
    tree = current_tree()
    for pk in tree.topics:
        assert sorted(tree.with_subtopics(pk)) == sorted(tree.with_broader(pk)) == sorted(tree.topics)
    assert [exported(name, "broader") for name in "abc"] == [{X.b}, {X.c}, {X.a}]


def test_the_api_gives_them(api):
    load()
    shown = api.get(f"/api/v1/topics/{topic('biochem').pk}/").json()
    assert (shown["broader"], shown["related"]) == ([topic("bio").pk, topic("chem").pk], [topic("food").pk])
    assert shown["outside"] == {"broader": [str(X.elsewhere)], "related": [str(X.far)]}
    assert shown["notes"]["scopeNote"]["tr"] == ["İlaçlar hariç."]
    assert shown["mappings"] == {"exactMatch": ["http://other.example/1"], "closeMatch": ["javascript:alert(1)"]}


def test_the_page_shows_them_as_text_and_links_only_to_web_addresses(admin_client):
    load()
    [facts] = html.fromstring(admin_client.get(f"/admin/topics/{topic('biochem').pk}/").text).xpath("//main//dl")
    assert "Not <b>drugs</b>." in facts.text_content()
    assert "javascript:alert(1)" in facts.text_content()
    own = [f"/admin/topics/{topic(name).pk}/" for name in ("chem", "food")]
    assert facts.xpath(".//a/@href") == [own[0], str(X.elsewhere), own[1], str(X.far), "http://other.example/1"]
    for address in (own[0], f"/admin/topics/?under={topic('chem').pk}"):
        assert "Biochemistry" in admin_client.get(address).text


def test_the_form_and_the_api_save_a_topic_without_losing_them(admin_client, api):
    load()
    before = topic("biochem")
    form = {"name": "Life's chemistry", "parent": before.parent_id, "uri": before.uri}
    assert admin_client.post(f"/admin/topics/{before.pk}/edit/", form).status_code == 302
    assert api.patch(f"/api/v1/topics/{before.pk}/", {"notation": "572"}).status_code == 200
    after = topic("biochem")
    assert (after.name, after.notation) == ("Life's chemistry", "572")
    assert (after.notes, after.links, after.also_under) == (before.notes, before.links, before.also_under)
