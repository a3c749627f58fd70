"""Two people have one form open, and both save."""

import pytest
from django.contrib.auth.models import User
from lxml import html

from library.models import Preferences, Topic
from library.services.topics import topic_merging
from library.services.topics.schemes import main_scheme
from library.services.topics.topic_editing import save_topic
from tests.admin.forms import forms_of, opened, values_of

pytestmark = pytest.mark.django_db


def save_after_conflict(client, address, form):
    """Returns the page that told of the conflict."""
    page = client.post(address, form).text
    assert "Somebody else changed this" in page
    [offered] = html.fromstring(page).xpath("//form[.//input[@name='shown']]")
    assert client.post(address, values_of(offered)).status_code == 302
    return page


@pytest.mark.parametrize(
    ("address", "theirs", "mine", "stored"),
    [
        (
            "/admin/settings/",
            {"retrain_automatically": ""},
            {"target_precision": 95},
            {"retrain_automatically": False, "target_precision": 0.95},
        ),
        ("/admin/backups/", {"backups_kept": 30}, {"verify_days": 2}, {"backups_kept": 30, "verify_days": 2}),
    ],
)
def test_both_changes_of_the_settings_are_kept(admin_client, address, theirs, mine, stored):
    form = opened(admin_client, address, "shown")
    assert admin_client.post(address, form | theirs).status_code == 302
    save_after_conflict(admin_client, address, form | mine)
    now = vars(Preferences.current()) | vars(main_scheme())
    assert {name: now[name] for name in stored} == stored


def test_an_older_form_neither_opens_a_closed_account_nor_hides_the_role_that_it_was_given(admin_client):
    address = f"/admin/accounts/{User.objects.create_user('ayse').pk}/"
    form = opened(admin_client, address, "shown")
    admin_client.post(address, form | {"active": "", "role": 3})
    page = save_after_conflict(admin_client, address, form | {"full_name": "Ayşe", "role": 2})
    assert "They wrote: Administrator" in page
    user = User.objects.get(username="ayse")
    assert (user.first_name, user.is_active, user.is_superuser) == ("Ayşe", False, False)


def test_an_older_form_keeps_the_names_and_seeds_that_a_merge_brought(admin_client):
    sport = save_topic(Topic(name="Sport"))
    games = save_topic(Topic(name="Games", names={"fr": "Jeux"}, seed_words={"en": ["dice"]}))
    form = opened(admin_client, address := f"/admin/topics/{sport.pk}/edit/", "shown")
    topic_merging.merge(games.pk, sport.pk)
    save_after_conflict(admin_client, address, form | {"seed_words_en": "ball"})
    sport.refresh_from_db()
    assert (sport.alternative_names, sport.seed_words) == ({"fr": ["Jeux"]}, {"en": ["dice", "ball"]})


def test_the_form_of_a_topic_that_was_retired_meanwhile_comes_back_with_its_typing(admin_client):
    sport = save_topic(Topic(name="Sport"))
    form = opened(admin_client, address := f"/admin/topics/{sport.pk}/edit/", "shown")
    topic_merging.retire(sport.pk)
    page = admin_client.post(address, form | {"seed_words_en": "shuttlecock"}).text
    assert ("retired or merged in the meantime" in page, "shuttlecock" in page) == (True, True)


def test_a_topic_that_was_changed_meanwhile_is_neither_merged_nor_retired(admin_client):
    spare, other = save_topic(Topic(name="Spare")), save_topic(Topic(name="Other"))
    _edit, *forms = forms_of(admin_client, address := f"/admin/topics/{spare.pk}/edit/")
    admin_client.post(address, {"name": "Rare books"})
    replies = [admin_client.post(form.action, values_of(form) | {"into": other.pk}, follow=True) for form in forms]
    assert ["Somebody else changed this topic" in reply.text for reply in replies] == [True, True]
    assert not Topic.objects.exclude(retired_at=None).exists()
