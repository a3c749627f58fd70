"""Django's settings. None is needed; docs/production.md lists the environment variables that change them."""

import logging
import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from library.machine import campus_settings, home, logs
from library.site import environment

LIBRARY_DIR = Path(__file__).parents[1]
DATA_DIR = home.locate()
SCRATCH_DIR = DATA_DIR / home.SCRATCH

DEBUG = False
# Opening the library replaces the random key with the one kept in the data folder.
SECRET_KEY = os.environ.get("CLASSMARK_SECRET_KEY") or secrets.token_urlsafe(50)

INSTALLED_APPS = [
    "library",
    "workers",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "library.site.content_policy.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "library.machine.outages.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "library.api.paths.middleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "library.web.attribution.middleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "library.web.ranges.middleware",
    "library.machine.outages.OutageMiddleware",
]

ROOT_URLCONF = "library.site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the checkout's templates/ inside the package.
        "DIRS": [LIBRARY_DIR.parent / "templates"] if not (LIBRARY_DIR / "templates").is_dir() else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

# The database, the broker and the files

EMBEDDED_DATABASE = not os.environ.get("DATABASE_URL")
DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER_URL = environment.broker_url()

MEDIA_ROOT = DATA_DIR / home.FILES
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

BACKUP_DIR = Path(os.environ.get("CLASSMARK_BACKUP_FOLDER") or DATA_DIR / "backups").expanduser().absolute()

# The watched folder is off unless it is named.
WATCH_FOLDER = os.environ.get("CLASSMARK_WATCH_FOLDER", "")
WATCH_SECONDS = environment.watch_seconds()
WATCH_TOPICS_FROM_FOLDERS = os.environ.get("CLASSMARK_WATCH_TOPICS", "").lower() in ("1", "true", "yes", "folders")

# Static files are served from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# The public address, and TLS

PUBLIC_URL = environment.public_url()
PUBLIC_RATE = environment.public_rate()
BEHIND_TLS = PUBLIC_URL.startswith("https://")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS else 0
# HSTS is for this host alone. Django would have it bind every subdomain too, and those are not the library's.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]

# Accounts

CAMPUS = campus_settings.read()
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "library.services.accounts.campus.identities.Backend",
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
LOGOUT_REDIRECT_URL = "admin:login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

# Languages and time

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("tr", "Türkçe"), ("vi", "Tiếng Việt")]
LOCALE_PATHS = [LIBRARY_DIR / "locale"]
TIME_ZONE = environment.time_zone()
USE_TZ = True

# The API

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "library.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PARSER_CLASSES": [
        "library.api.conventions.JSONParser",
        "library.api.conventions.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["library.api.conventions.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "library.api.pages.Pages",
    "EXCEPTION_HANDLER": "library.api.refusals.handle_exception",
    "DEFAULT_PERMISSION_CLASSES": ["library.api.permissions.HasRole", "library.api.filters.OnlyKnownFilters"],
    "DEFAULT_METADATA_CLASS": None,  # the OpenAPI file describes the API, so OPTIONS need not
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}

SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Classmark",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "AccessEnum": "library.models.Access",
        "DocumentStatusEnum": "library.models.Status",
        "JobStatusEnum": "library.models.JobStatus",
        "LabelSourceEnum": "library.models.LabelSource",
        "MethodEnum": "classifier.methods.METHODS",
    },
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enums", "library.api.schema.add_refusals"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Logs go to standard error, so that standard output holds only a command's result.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "library.machine.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(processName)s: %(message)s",
            "datefmt": "%Y-%m-%d %H:%M:%S",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": [logs.NoRepeats()]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"filters": [logs.explain_refused_host]},
        # These only echo, at length, an outage or a queue that Classmark reports itself.
        **{name: {"level": "ERROR"} for name in ("psycopg.pool", "kombu.connection")},
        "celery.worker.consumer.consumer": {"level": logging.CRITICAL + 1},
    },
}
