"""Under the API, the last slash may be left out, and an unknown path is answered in JSON."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

PREFIX = "/api/"
Handler = Callable[[HttpRequest], HttpResponse]


def middleware(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PREFIX):
            return get_response(request)
        # Django would redirect. Clients follow that with a GET, so a document would be lost under a 200.
        request.path_info = request.path_info.removesuffix("/") + "/"
        response = get_response(request)
        if response.status_code == 404 and request.resolver_match is None:
            return JsonResponse({"detail": "There is no such path. /api/v1/docs/ lists them."}, status=404)
        return response

    return handle
