from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.samples import demo_records


def test_a_document_is_given_its_language_and_then_corrected(page, demo):
    record = {"title": "Mislabelled", "text": demo_records("en")[1]["text"] + " The end.", "language": "pt"}
    key = demo.post("documents/", json=record).json()["id"]
    page.goto(f"/admin/documents/{key}/")
    expect(page.get_by_text("There is no model for its language yet.")).to_be_visible()
    page.get_by_role("link", name="Edit").click()
    assert_accessible(page)
    page.get_by_role("combobox", name="Language").select_option("en")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Words that speak for it")).to_be_visible()
    expect(page.get_by_text("Scores by the model en")).to_be_visible()
    assert_accessible(page)

    [suggested] = demo.get(f"documents/{key}/").json()["suggestion"]["topics"]
    other = next(record["topics"][0] for record in demo_records("en") if record["topics"] != [suggested])
    page.get_by_role("button", name=f"Remove {suggested}").press("Enter")
    page.keyboard.type(f"{other}\n")
    expect(page.get_by_role("button", name=f"Remove {other}")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("The topics were saved.")).to_be_visible()
    document = demo.get(f"documents/{key}/").json()
    assert (document["topics"], document["label_source"]) == ([other], "review")


def test_the_dashboard_and_the_jobs_keep_up_by_themselves(page, demo):
    page.goto("/admin/")
    expect(page.get_by_text("All running", exact=True)).to_be_visible()
    demo.post("documents/", json={"title": "Just in", "text": "Ny i dag.", "language": "sv"})
    expect(page.get_by_role("link", name="Just in")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="All jobs").click()
    expect(page.get_by_role("rowheader", name="Training Turkish").first).to_be_visible()
    assert_accessible(page)
