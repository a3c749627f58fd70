"""/healthz, for monitors and load balancers: 200 if the whole library works, otherwise 503."""

from dataclasses import asdict

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from library.services.backups import backup_schedule
from library.services.base import health


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    state = health.check(patience=1)
    # Failing backups leave the answer at 200, or a load balancer would take a working library out of service.
    warnings = backup_schedule.warnings() if state.database else []
    report = {
        "status": "ok" if state.ok else "failing",
        **asdict(state),
        "storage": not state.storage_trouble,
        "backups": not warnings,
        "problems": state.problems + warnings,
    }
    return JsonResponse(report, status=200 if state.ok else 503)
