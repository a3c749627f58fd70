from django.urls import include, path

from library.admin.site import site
from library.catalogue.frame import front_door
from library.oai import views as oai
from library.site.healthz import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", front_door),
    path("", include("library.catalogue.urls")),
    path("admin/", site.urls),
    path("api/v1/", include("library.api.urls")),
    path("annif/v1/", include("library.api.annif")),
    path("oai", oai.provide, name="oai"),
    path("oai/", oai.provide),
    path("oai/filing.xsd", oai.filing_schema, name="oai_filing_schema"),
    path("i18n/", include("django.conf.urls.i18n")),
]
handler404 = "library.api.paths.not_found"
