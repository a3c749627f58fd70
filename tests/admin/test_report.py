import re

from tests.samples import add


def test_the_chart_draws_the_periods_figures_in_any_language(admin_client):
    add(topics=["Art"]), add(text="Second."), add(text="Third.")
    page = admin_client.get("/admin/report/", headers={"Accept-Language": "tr"}).text
    assert re.findall(r'cm-is-(\w+)" x="291" width="8" y="([\d.]+)" height="([\d.]+)"', page) == [
        ("review", "33.33", "66.67"),
        ("archived", "0.00", "33.33"),
        ("import", "0.00", "100.00"),
    ]
    assert re.findall(r"<strong>(.+?)</strong>", page.partition("cm-tiles")[2])[:3] == ["3", "1", "0"]
    table = admin_client.get("/admin/report/?table=steps").getvalue().decode().splitlines()
    assert (len(table), table[-1].split(",")[2]) == (31, '"3"')


def test_a_wrong_period_keeps_the_form(admin_client):
    reply = admin_client.get("/admin/report/?from=2024-05-01&to=2024-04-01")
    assert (reply.status_code, "ends before" in reply.text, 'value="2024-05-01"' in reply.text) == (400, True, True)
