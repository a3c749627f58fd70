"""The admin's translations. The compiled catalogues are committed, so that installing needs no gettext."""
