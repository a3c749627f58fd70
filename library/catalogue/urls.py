from django.urls import path, re_path

from library.catalogue import frame, records, searching, sitemaps, topics

app_name = "catalogue"

# `library.web.addresses` writes these.
_RECORD = r"^catalogue/records/(?P<number>[0-9]{1,18})(?:-(?P<check>[0-9a-f]{4}))?/"

urlpatterns = [
    path("catalogue/", searching.search, name="home"),
    path("catalogue/logo", frame.logo, name="logo"),
    path("catalogue/language/<slug:code>/", frame.choose_language, name="language"),
    path("catalogue/topics/", topics.browse, name="topics"),
    re_path(r"^catalogue/topics/(?P<number>[0-9]{1,9})/$", topics.show_topic, name="topic"),
    re_path(f"{_RECORD}$", records.show_record),
    re_path(rf"{_RECORD}cite\.(?P<ending>ris|bib)$", records.cite),
    re_path(rf"{_RECORD}text\.txt$", records.download),
    re_path(rf"{_RECORD}files/(?P<sha256>[0-9a-f]{{64}})/[^/]*$", records.download),
    re_path(r"^catalogue/.*/$", frame.nothing),
    path("sitemap.xml", sitemaps.index),
    re_path(r"^sitemap-(?P<part>[0-9]{1,9})\.xml$", sitemaps.one_part),
    path("robots.txt", sitemaps.robots),
]
