import re

from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.formats.documents.files import pdf
from tests.samples import demo_records
from tests.service import wait_for


def test_a_document_is_given_its_language_and_then_corrected(page, demo):
    record = {"title": "Mislabelled", "text": demo_records("en")[1]["text"] + " The end.", "language": "pt"}
    key = demo.post("documents/", json=record).json()["id"]
    page.goto(f"/admin/documents/{key}/")
    expect(page.get_by_text("There is no model for its language yet.")).to_be_visible()
    page.get_by_role("link", name="Edit", exact=True).click()
    assert_accessible(page)
    page.get_by_role("combobox", name="Language").select_option("en")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Words that speak for it")).to_be_visible()
    expect(page.get_by_text("Scores by the model en")).to_be_visible()
    assert_accessible(page)

    [suggested] = demo.get(f"documents/{key}/").json()["suggestion"]["topics"]
    other = next(record["topics"][0] for record in demo_records("en") if record["topics"] != [suggested])
    page.get_by_role("button", name=re.compile(rf"Remove \d+ {suggested}")).press("Enter")
    page.keyboard.type(f"{other}\n")
    expect(page.get_by_role("button", name=re.compile(rf"Remove \d+ {other}"))).to_be_visible()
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


def test_at_1280_pixels_a_pdf_is_wide_enough_to_read_and_opens_at_full_size(new_page, demo):
    content = pdf([[f"Line {number} of a report about the orbits of the comets." for number in range(30)]])
    key = demo.post("documents/", files={"file": ("report.pdf", content)}).json()["id"]
    page = new_page(viewport={"width": 1280, "height": 800})
    page.goto(f"/admin/documents/{key}/")
    expect(page.get_by_role("region", name="Text")).to_contain_text("Line 29")
    assert page.locator("iframe.cm-original").bounding_box()["width"] > 800
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    link = page.get_by_role("link", name="Open at full size")
    expect(link).to_have_attribute("target", "_blank")
    reply = page.request.get(link.get_attribute("href"))
    assert (reply.body(), reply.headers["content-disposition"].split(";")[0]) == (content, "inline")
    page.get_by_role("link", name="report.pdf").first.click()
    expect(page.locator("iframe.cm-original")).to_be_in_viewport()


def test_the_history_shows_a_merge_the_bin_and_the_undoing_of_an_import(page, demo):
    record = {"title": "Tides", "text": "Ebb och flod.", "language": "sv", "topics": ["Ebb"]}
    imported = demo.post("imports/", json=[record]).json()["id"]
    wait_for(lambda: demo.get(f"imports/{imported}/").json()["status"] == "done", "the import")
    [(key, [topic])] = demo.sql("SELECT id, topics FROM library_document WHERE title = 'Tides'")
    into = demo.post("topics/", json={"name": "Flood"}).json()["id"]
    assert demo.post(f"topics/{topic}/merge/", json={"into": into}).ok
    demo.post(f"imports/{imported}/undo/")
    wait_for(lambda: demo.get(f"imports/{imported}/").json()["undone_at"], "the undoing")
    page.goto(f"/admin/documents/{key}/")
    page.get_by_role("button", name="Restore").dblclick()
    events = [
        "Restored from the bin",
        "Moved to the bin",
        "Undid an import",
        "Ebb was merged into Flood",
        "Ebb · Import",
    ]
    expect(page.locator("#history li")).to_contain_text([*events, "Received"])
    expect(page.locator("#history li")).to_have_count(6)
    assert_accessible(page)
