"""The pages that are timed. What stands in braces is drawn anew for each request: see `blanks`."""

_LIST, _API, _PUBLIC = "/admin/documents/", "/api/v1/documents/", "/catalogue/"
_PLAIN_ADMIN = (
    *("upload", "imports", "imports/headings", "imports/repositories", "export", "comparisons", "jobs", "bin"),
    *("settings", "schemes", "accounts", "tokens", "audit", "backups", "public-catalogue", "topics/proposed"),
    *("documents/edits", "documents/barred-words", "topics/vocabulary"),
)
_PLAIN_API = (
    *("schemes", "imports", "models", "evaluations", "promises", "spot_checks", "doubtful_labels", "jobs"),
    *("bulk_edits", "unknown_headings", "proposed_topics", "comparisons", "repositories", "settings"),
)


def _lists(start: str) -> dict[str, str]:
    return {
        "list": f"{start}?q=",
        "list, any page": f"{start}?q=&page={{page}}",
        "list, sorted": f"{start}?ordering={{order}}&page={{near_page}}",
        "list of a subject": f"{start}?topic_id={{subject}}",
        "list of a class": f"{start}?topic_id={{class}}",
        "list of a type": f"{start}?topic_id={{type}}",
        "list of a year": f"{start}?year={{year}}",
        "list of a class and year, sorted": f"{start}?topic_id={{class}}&year={{year}}&ordering={{order}}",
        "list of an author": f"{start}?author_name={{author}}",
        "list of a keyword": f"{start}?keyword={{keyword}}",
        "search, one word": f"{start}?q={{word}}",
        "search, two words": f"{start}?q={{words}}",
        "search, a title": f"{start}?q={{title}}",
        "search, a phrase": f'{start}?q="{{phrase}}"',
        "search, a prefix": f"{start}?q={{prefix}}*",
        "search, misspelt": f"{start}?q={{misspelt}}",
        "search, any of the words": f"{start}?q={{title}}&match=best",
        "search within a year": f"{start}?q={{word}}&year={{year}}",
        "search within a type, sorted": f"{start}?q={{word}}&topic_id={{type}}&ordering={{order}}",
    }


_WITH_ACCOUNT = {
    **{f"Admin {name}": address for name, address in _lists(_LIST).items()},
    "Document": f"{_LIST}{{document}}/",
    "Whole book": f"{_LIST}{{book}}/",
    "Topics": "/admin/topics/?page={topic_page}",
    "Finding a topic": "/admin/topics/?q={prefix}",
    "Subject": "/admin/topics/{subject}/",
    "Class": "/admin/topics/{class}/",
    "Type": "/admin/topics/{type}/",
    "API list": _API,
    "API list, any page": f"{_API}?page={{api_page}}",
    "API list of a subject": f"{_API}?topic_id={{subject}}",
    "API list, changed since": f"{_API}?changed_since=2020-01-01&ordering=changed_at",
    "API list with facets": f"{_API}?facets=true",
    "API search": f"{_API}?q={{words}}",
    "API search with facets": f"{_API}?q={{word}}&facets=true",
    "API document": f"{_API}{{document}}/",
    "API topics": "/api/v1/topics/?page={topic_page}",
    "API topic": "/api/v1/topics/{subject}/",
}

PAGES = {
    "stranger": {
        "First page": _PUBLIC,
        **{f"Public {name}": address for name, address in _lists(_PUBLIC).items()},
        "Record": "{record}",
        "Browsing topics": f"{_PUBLIC}topics/?page={{near_page}}",
        "Finding a topic": f"{_PUBLIC}topics/?q={{prefix}}",
        "Subject": f"{_PUBLIC}topics/{{subject}}/",
        "Class": f"{_PUBLIC}topics/{{class}}/",
        "Sitemap": "/sitemap.xml",
        "Sitemap, a part": "/sitemap-{part}.xml",
        "OAI Identify": "/oai?verb=Identify",
        "OAI sets": "/oai?verb=ListSets",
        "OAI identifiers": "/oai?verb=ListIdentifiers&metadataPrefix=oai_dc",
        "OAI records": "/oai?verb=ListRecords&metadataPrefix=oai_dc",
        "OAI records of a set": "/oai?verb=ListRecords&metadataPrefix=oai_dc&set={set}",
    },
    "reader": _WITH_ACCOUNT,
    "staff": {
        **_WITH_ACCOUNT,
        "Dashboard": "/admin/",
        "List in review": f"{_LIST}?status=review&page={{near_page}}",
        "List of one access": f"{_LIST}?access=staff&page={{near_page}}",
        "List under embargo": f"{_LIST}?embargoed=true",
        "List of near-duplicates": f"{_LIST}?near_duplicate=true",
        "Editing a document": f"{_LIST}{{document}}/edit/",
        "Review desk": "/admin/review/?scheme={scheme}",
        "Review desk, any scheme": "/admin/review/?scheme=*",
        "Next to review": "POST /admin/review/next/?scheme={scheme}&order={desk_order}",
        "Next to review, any scheme": "POST /admin/review/next/?scheme=*",
        "Next spot checks": "POST /admin/review/next/?scheme={scheme}&queue=spot_checks",
        "Next to refine": "POST /admin/review/next/?scheme={scheme}&queue=refine",
        "Next doubtful labels": "POST /admin/review/next/?scheme={scheme}&queue=doubtful",
        "Next near-duplicates": "POST /admin/review/next/?queue=duplicates",
        "Accept many": "/admin/review/many/?scheme={scheme}",
        "Topic picker": "/admin/topic-picker/?q={prefix}",
        "Evaluation": "/admin/evaluation/?scheme={scheme}",
        "Report": "/admin/report/?scheme={scheme}",
        "An import": "/admin/imports/{import}/?rows=created&page={near_page}",
        "API list, by worth": f"{_API}?ordering=-worth&scheme={{scheme}}",
        "API list in review": f"{_API}?filing=review&scheme={{scheme}}",
        "API report": "/api/v1/report/?scheme={scheme}",
        **{f"/admin/{name}/": f"/admin/{name}/" for name in _PLAIN_ADMIN},
        **{f"/api/v1/{name}/": f"/api/v1/{name}/" for name in _PLAIN_API},
    },
}
