"""The REST API: a thin face over `library.services`."""
