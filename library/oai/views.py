"""The address /oai. It exists while the public catalogue is on, and gives every caller what a stranger may see."""

from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods, require_safe

from library.formats.records.values.markup import DECLARATION, escaped
from library.oai import arguments
from library.oai.metadata import OAI, located
from library.oai.verbs import Provider, in_utc
from library.services.accounts.roles import visible_to
from library.services.documents import publications
from library.services.documents.visibility import Visibility

_XML = "text/xml; charset=utf-8"


@csrf_exempt  # a POST only reads
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@gzip_page
def provide(request: HttpRequest) -> HttpResponse:
    provider = Provider(request, _stranger(), publications.settled_until())
    asked: dict[str, str] = {}
    try:
        asked = arguments.checked(request.POST or request.GET)
        answer = provider.answer(asked)
    except arguments.Refusal as refusal:
        answer = f'<error code="{refusal.code}">{escaped(str(refusal))}</error>\n'
        asked = {} if refusal.code == "badArgument" else asked
    repeated = "".join(f' {name}="{escaped(value)}"' for name, value in asked.items())
    return HttpResponse(
        f'{DECLARATION}<OAI-PMH xmlns="{OAI}"{located(OAI, f"{OAI}OAI-PMH.xsd")}>\n'
        f"<responseDate>{in_utc(provider.now)}</responseDate>\n"
        f"<request{repeated}>{escaped(provider.base_url)}</request>\n{answer}</OAI-PMH>\n",
        content_type=_XML,
    )


@require_safe
def filing_schema(request: HttpRequest) -> HttpResponse:
    """The protocol asks for a schema of whatever stands in a record's <about>."""
    _stranger()
    return HttpResponse(Path(__file__).with_name("filing.xsd").read_bytes(), content_type=_XML)


def _stranger() -> Visibility:
    if not (visible := visible_to(None)).levels:
        raise Http404
    return visible
