"""Environment variables, checked and turned into Django's settings."""

import os
import re
import zoneinfo
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import dj_database_url
import tzlocal

from library.machine.home import StartError
from library.site.postgres import EmbeddedPostgres

_POSTGRESQL = "django.db.backends.postgresql"


def database(data_folder: Path) -> dict[str, Any]:
    found: dict[str, Any]
    if url := os.environ.get("DATABASE_URL"):
        try:
            found = dict(dj_database_url.parse(url))
        except ValueError:
            found = {}
        if found.get("ENGINE") != _POSTGRESQL or not found.get("NAME"):
            raise StartError(
                "DATABASE_URL must look like postgresql://user:password@host:5432/name, with any special "
                "characters percent-encoded. Unset it to use the embedded database."
            )
    else:
        found = {"ENGINE": _POSTGRESQL, **EmbeddedPostgres(data_folder).connection_settings()}
    options = {"connect_timeout": 10, "application_name": "classmark"} | found.get("OPTIONS", {})
    return found | {"OPTIONS": options, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def broker_url() -> str:
    url = os.environ.get("CELERY_BROKER_URL")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise StartError("CELERY_BROKER_URL must look like redis://host:6379/0. Unset it to use PostgreSQL instead.")
    if url and url.startswith("rediss://"):
        # Unless it is told to, kombu checks no certificate.
        address, _, query = url.partition("?")
        checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
        return f"{address}?{urlencode(checks | dict(parse_qsl(query)))}"
    return url or "pgmq://"


def storage() -> dict[str, Any]:
    bucket = os.environ.get("CLASSMARK_S3_BUCKET")
    if not bucket:
        return {"BACKEND": "library.machine.storage.DurableStorage"}
    names = {
        "endpoint_url": "ENDPOINT",
        "region_name": "REGION",
        "access_key": "ACCESS_KEY",
        "secret_key": "SECRET_KEY",
        "location": "PREFIX",
    }
    options = {option: value for option, name in names.items() if (value := os.getenv(f"CLASSMARK_S3_{name}"))}
    # Without a maximum, a file that is read is held in memory whole.
    return {
        "BACKEND": "library.machine.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": bucket, "max_memory_size": 16 * 2**20, **options},
    }


def public_url() -> str:
    url = os.environ.get("CLASSMARK_URL", "").rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise StartError(f"CLASSMARK_URL is {url!r}. It must look like https://library.example.org, with no path.")
    return url.lower()


def time_zone() -> str:
    chosen = os.environ.get("CLASSMARK_TIME_ZONE")
    try:
        return zoneinfo.ZoneInfo(chosen or tzlocal.get_localzone_name() or "UTC").key
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        if chosen:
            raise StartError(f"CLASSMARK_TIME_ZONE is {chosen!r}. Use a name such as Europe/Istanbul.") from None
        return "UTC"


def public_rate() -> int:
    chosen = os.environ.get("CLASSMARK_PUBLIC_RATE", "").strip() or "600"
    if not re.fullmatch(r"[1-9][0-9]{0,8}", chosen):
        raise StartError(f"CLASSMARK_PUBLIC_RATE is {chosen!r}. Give a number of requests a minute, such as 600.")
    return int(chosen)


def watch_seconds() -> float:
    chosen = os.environ.get("CLASSMARK_WATCH_SECONDS", "").strip() or "5"
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", chosen):
        raise StartError(f"CLASSMARK_WATCH_SECONDS is {chosen!r}. Give a number of seconds, such as 30.")
    return float(chosen)
