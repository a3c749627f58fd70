"""/healthz, for monitors and load balancers: 200 if the whole library works, otherwise 503."""

from dataclasses import asdict

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from library.services import health


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    state = health.check(patience=1)
    return JsonResponse({"status": "ok" if state.ok else "failing", **asdict(state)}, status=200 if state.ok else 503)
