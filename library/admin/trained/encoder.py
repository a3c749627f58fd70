"""The encoder's page, and the dashboard's word on where one would help."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from classifier.encoder import has_extra
from classifier.methods import DEFAULT_METHOD, MANY_TOPICS
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.upkeep.jobs import described
from library.machine.storage import store
from library.models import UNFINISHED, InstalledEncoder, Job, JobStatus, TrainedModel
from library.services.accounts.roles import Role
from library.services.base.errors import REFUSALS, LibraryError
from library.services.dashboard import Stock
from library.services.topics.topic_tree import current_tree
from library.services.trained import encoders, teachable, training_material

_FEW = 10  # labels a topic; with fewer, the topics' names alone are worth an encoder


@page("settings/encoder/", "encoder", Role.ADMINISTRATOR, methods=["GET", "POST"])
def show_encoder(request: Request) -> HttpResponse:
    folder, refusal = request.POST.get("folder", "").strip(), ""
    if request.method == "POST":
        try:
            _carry_out(request, folder)
            return redirect("admin:encoder")
        except REFUSALS as error:
            refusal = str(error)
    encoder, last = InstalledEncoder.objects.first(), Job.objects.filter(kind=encoders.KIND).order_by("-id").first()
    models = TrainedModel.objects.filter(active=True, details__teaching__used=True).defer("evaluation")
    context = {
        "encoder": encoder,
        "file_is_gone": encoder and not store.exists(encoder.file),
        "has_extra": has_extra(),
        "most_topics": MANY_TOPICS,
        "jobs": described([last] if last and last.status in (*UNFINISHED, JobStatus.FAILED) else []),
        "running": last and last.status in UNFINISHED,
        "taught": models.order_by("scheme", "language"),
        "folder": folder,
        "refusal": refusal,
    }
    return show(request, "library/encoder.html", _("Across languages"), context)


def _carry_out(request: Request, folder: str) -> None:
    action = request.POST.get("action")
    if action == "remove":
        encoders.remove()
        messages.success(request, _("The encoder was removed."))
    elif action == "download" or folder:
        encoders.request_installation(folder, request.user)
    else:
        raise LibraryError(_("Name the folder that holds the model."))


def where_it_would_help(stock: Stock) -> dict[str, Any] | None:
    """The context of dashboard/encoder.html, or None if there is nothing to say."""
    unconfirmed = stock.language - stock.confirmed
    needy = [code for code in unconfirmed if code and teachable.has_need(stock.confirmed[code], unconfirmed[code])]
    if not (needy and teachable.suits(current_tree(stock.scheme.pk))) or encoders.installed():
        return None
    other_methods = TrainedModel.objects.filter(scheme=stock.scheme, active=True).exclude(method=DEFAULT_METHOD)
    teachable_codes = sorted({*needy} - {*other_methods.values_list("language", flat=True)})
    helped = [
        code
        for code, material in training_material.materials(teachable_codes, stock.scheme.pk).items()
        if (offer := material.teachable) and material.labelled < max(offer.foreign.total(), _FEW * len(offer.topics))
    ]
    return {"languages": helped} if helped else None
