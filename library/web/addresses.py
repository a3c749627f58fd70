"""The public addresses that others keep: in citations, search engines and harvested records. They must never change."""

from datetime import datetime
from urllib.parse import quote

from django.conf import settings
from django.http import HttpRequest

from library.models.documents import check_of
from library.services.documents.file_lists import File


def record_key(number: int, created_at: datetime) -> str:
    """Restoring an older backup gives numbers out again. The check keeps an address from showing another record."""
    return f"{number}-{check_of(number, created_at)[1:5]}"


def record_path(number: int, created_at: datetime) -> str:
    return f"/catalogue/records/{record_key(number, created_at)}/"


def file_path(number: int, created_at: datetime, file: File) -> str:
    """The name is only for people and search engines, so the address outlasts a renaming."""
    name = file["name"].replace("\\", "/").rpartition("/")[2].strip(". ") or "file"
    return f"{record_path(number, created_at)}files/{file['sha256']}/{quote(name, safe='')}"


def absolute(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
