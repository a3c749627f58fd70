from library.models import BulkEdit, Document
from library.services.bulk_edits.field_change import SETTABLE
from tests.bulk_editing import run_jobs
from tests.placing import three_schemes, topic
from tests.samples import add

NEW = "/admin/documents/edits/new/"


def test_a_whole_list_is_previewed_applied_and_undone(admin_client):
    three_schemes()
    add(title="Comets", topics=["Art"]), add(text="Wheat.", topics=["Art"])
    address = f"{NEW}?whole&list=q%3Dcomets&action=replace_topics"
    assert "The whole list: 1 document" in admin_client.get(address).text
    assert "take its place" in admin_client.post(address, {"topics": topic("Art").pk}).text
    own = admin_client.post(address, {"topics": topic("Art").pk, "typed-by": "Law"}).url
    assert all(part in admin_client.get(own).text for part in ("Replace Art by Law", "<td>Art</td><td>Law</td>"))
    for step, names, outcome in [("apply", ["Law", "Art"], "Changed"), ("undo", ["Art", "Art"], "Put back")]:
        admin_client.post(f"{own}{step}/")
        run_jobs()
        assert [document.topics for document in Document.objects.order_by("id")] == [[topic(n).pk] for n in names]
        assert f"<dt>{outcome}</dt><dd>1</dd>" in admin_client.get(own).text
    for listing in ("/admin/documents/edits/", "/admin/jobs/"):
        assert "Replace Art by Law" in admin_client.get(listing).text


def test_a_field_is_typed_as_on_a_documents_own_form(admin_client):
    address = f"{NEW}?documents={add().pk}&action=set_field&field="
    for field in SETTABLE:
        assert f'name="{field}"' in admin_client.get(address + field).text
    assert "Write the date as" in admin_client.post(f"{address}date", {"date": "soon"}).text
    admin_client.post(f"{address}contributors", {"contributors": "Adviser: Kaya, Ayşe"})
    assert BulkEdit.objects.get().change["value"] == [{"name": "Kaya, Ayşe", "role": "adviser"}]
    admin_client.post(f"{address}embargo_until", {"embargo_until": "2100-01-01"})
    assert BulkEdit.objects.latest("id").change["value"] == "2100-01-01"


def test_to_tick_nothing_is_not_to_take_everything(admin_client):
    add()
    assert "Tick at least one" in admin_client.get(f"{NEW}?list=&documents=").text
