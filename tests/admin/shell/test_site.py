import pytest
from django.urls import reverse


def test_a_visitor_is_sent_to_the_login(client, db):
    reply = client.get(reverse("admin:index"), follow=True)
    assert reply.redirect_chain == [("/admin/login/?next=/admin/", 302)]
    assert 'name="password"' in reply.text


@pytest.mark.parametrize("name", ["index", "password_change"])
def test_pages_have_the_sidebar_and_no_inline_code(admin_client, name):
    html = admin_client.get(reverse(f"admin:{name}")).text
    assert "Dashboard" in html
    assert "<script>" not in html
    assert "<style" not in html


def test_a_null_character_is_refused_in_words(admin_client):
    reply = admin_client.get(reverse("admin:index"), {"q": "a\0"})
    assert reply.status_code == 400
    assert "null character" in reply.text


def test_a_page_takes_only_its_methods(admin_client):
    assert admin_client.post(reverse("admin:index")).status_code == 405


def test_logging_out_leads_to_the_login(admin_client):
    assert admin_client.post(reverse("admin:logout")).url == reverse("admin:login")
