"""Under the API, the last slash may be left out, and an unknown path is answered in JSON."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found

PREFIX = "/api/"
Handler = Callable[[HttpRequest], HttpResponse]


def middleware(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        # Django would redirect. Clients follow that with a GET, so a document would be lost under a 200.
        if request.path_info.startswith(PREFIX):
            request.path_info = request.path_info.removesuffix("/") + "/"
        return get_response(request)

    return handle


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's `handler404`."""
    if request.path_info.startswith(PREFIX):
        return JsonResponse({"detail": "There is no such path. /api/v1/docs/ lists them."}, status=404)
    return page_not_found(request, exception)
