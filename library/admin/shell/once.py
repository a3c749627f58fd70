"""A form that is sent a second time, by a double click, a reload or after Back, is not carried out again.

Every page has this. All that its view must do is to answer a form that it carried out with a redirect.
"""

import hashlib
import json
from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from library.services.base import submissions

CSRF_FIELD = "csrfmiddlewaretoken"


def key_of(request: HttpRequest, *parts: object) -> str:
    """One account's own key. It gives nothing away, though the parts may hold a password."""
    return salted_hmac(__name__, json.dumps([request.user.pk, *parts]), algorithm="sha256").hexdigest()


def answer(request: HttpRequest, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    # shell.js names each visit to a page, and keeps the name after Back. Without it, the CSRF token tells
    # visits apart, since it is masked anew for each.
    visit = request.POST.get("visit") or request.POST.get(CSRF_FIELD)
    if not visit:
        return view()
    reply: HttpResponseBase | None = None

    def carry_out() -> str | None:
        nonlocal reply
        reply = view()
        return reply.get("Location")

    location = submissions.once(key_of(request, visit, request.get_full_path(), _content(request)), carry_out)
    if reply is not None:
        return reply
    messages.info(request, _("This form had already been sent, so it was not carried out a second time."))
    return HttpResponseRedirect(location)


def _content(request: HttpRequest) -> list[object]:
    content: list[object] = [field for field in sorted(request.POST.lists()) if field[0] != CSRF_FIELD]
    for name in sorted(request.FILES):
        for file in request.FILES.getlist(name):
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            content.append([name, file.name, digest.hexdigest()])
    return content
