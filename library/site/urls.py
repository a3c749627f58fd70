from django.urls import include, path
from django.views.generic import RedirectView

from library.admin.site import site
from library.site.healthz import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", site.urls),
    path("api/v1/", include("library.api.urls")),
    path("annif/v1/", include("library.api.annif")),
    path("i18n/", include("django.conf.urls.i18n")),
]
handler404 = "library.api.paths.not_found"
