import pytest
from lxml import html

from library.formats.record import TYPES
from library.models import Document
from library.services.documents import editing
from library.web.titles import TYPE_TITLES
from tests.admin.forms import forms_of, opened, values_of
from tests.formats.describing import typesetting
from tests.formats.describing.samples import SAMPLES
from tests.samples import add

pytestmark = pytest.mark.django_db
METADATA = {"Shelf": "B 12", "notes": ["one", "two"], "pages": 84, "deep": {"a": [1]}, "nothing": None}


def edit_address(document):
    return f"/admin/documents/{document.pk}/edit/"


def box_of(client, document, label):
    [form] = forms_of(client, edit_address(document))
    return form.xpath("//label[text()=$label]/@for", label=label)[0].removeprefix("id_")


def facts(client, document):
    page = html.fromstring(client.get(f"/admin/documents/{document.pk}/").text)
    return {term.text_content(): term.getnext().text_content() for term in page.xpath("//dl[@class='cm-facts']/dt")}


def test_every_usual_type_and_role_has_a_name():
    assert tuple(TYPE_TITLES) == TYPES


def test_the_page_says_where_each_value_came_from(admin_client):
    document = add(file=("tez.pdf", typesetting.pdf(SAMPLES["tr-all-one-size"][0])), publisher="Given")
    editing.edit(document, {"date": "2020"}, None)
    shown = facts(admin_client, document)
    assert [shown[name] for name in ("Adviser", "Type", "Authors' keywords", "Publisher", "Date")] == [
        "Rıfat ÖZGEN from page 2",
        "Master's thesis from page 1",
        "Buğday; kısıntılı sulama; verim from page 2",
        "Given from its record",
        "2020 set by a librarian",
    ]
    assert shown["Title (English)"].startswith("THE EFFECT OF")


def test_a_form_that_is_saved_untouched_changes_nothing(admin_client):
    document = add(
        type="Tez",
        contributors=[{"name": "Unit: Maps", "role": ""}, {"name": "Kaya, A. (1950-)", "role": "adviser"}],
        other_abstracts=[{"language": "", "text": "One.\n\n[ab] Two."}],
        metadata=METADATA,
    )
    assert admin_client.post(edit_address(document), opened(admin_client, edit_address(document), "title")).url
    assert Document.objects.get().edited_fields == []


def test_types_roles_and_languages_are_stored_by_their_names(admin_client):
    document = add()
    typed = {
        "type": "Master's Thesis",
        "contributors": "ADVISER: Kaya, Ayşe\nComposer: Lê Văn\nEge Müzesi",
        "other_titles": "[eng] Wheat\n[tr] Buğday",
        "other_abstracts": "No language.\n[vi] Một.\nHai.",
        "author_keywords": "a, b\nc",
    }
    admin_client.post(edit_address(document), opened(admin_client, edit_address(document), "title") | typed)
    assert Document.objects.values_list(*typed).get() == (
        "master's thesis",
        [
            {"name": "Kaya, Ayşe", "role": "adviser"},
            {"name": "Lê Văn", "role": "Composer"},
            {"name": "Ege Müzesi", "role": ""},
        ],
        [{"language": "en", "text": "Wheat"}, {"language": "tr", "text": "Buğday"}],
        [{"language": "", "text": "No language."}, {"language": "vi", "text": "Một.\nHai."}],
        ["a, b", "c"],
    )


def test_other_fields_are_changed_removed_and_added(admin_client):
    document = add(metadata=METADATA)
    typed = {
        box_of(admin_client, document, label): value
        for label, value in (("Shelf", ""), ("Notes", "one\nthree"), ("Pages", "85"))
    }
    form = opened(admin_client, edit_address(document), "title") | typed | {"new_name": "Donor", "new_value": "Museum"}
    admin_client.post(edit_address(document), form)
    expected = {"notes": ["one", "three"], "pages": 85, "deep": {"a": [1]}, "nothing": None, "Donor": "Museum"}
    assert Document.objects.get().metadata == expected


def test_an_edit_of_other_fields_does_not_undo_a_colleagues(admin_client):
    document = add(metadata={"Shelf": "B 12"})
    form = opened(admin_client, edit_address(document), "title") | {box_of(admin_client, document, "Shelf"): "C 1"}
    editing.edit(document, {"metadata": {"Area": "North", "Shelf": "B 12"}}, None)
    again = html.fromstring(admin_client.post(edit_address(document), form).text).xpath("//main//form")[0]
    admin_client.post(edit_address(document), values_of(again))
    assert Document.objects.get().metadata == {"Area": "North", "Shelf": "C 1"}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"new_value": "x"}, "Give the new field a name"),
        ({"new_name": "x"}, "Give the new field a value"),
        ({"new_name": "Shelf", "new_value": "x"}, "has this field already"),
        ({"new_name": "title", "new_value": "x"}, "a box of its own"),
        ({"contributors": "Adviser:"}, "Write a name after"),
        ({"Deep": '{"a": '}, "not valid JSON"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(admin_client, typed, message):
    document = add(metadata=METADATA)
    typed = {box_of(admin_client, document, name) if name == "Deep" else name: value for name, value in typed.items()}
    reply = admin_client.post(edit_address(document), opened(admin_client, edit_address(document), "title") | typed)
    assert (message in reply.text, Document.objects.get().revision) == (True, document.revision)
