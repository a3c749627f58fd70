"""Files in an S3 bucket. A failure becomes a `StoreError` that names its cause, and a broken download is resumed."""

import io
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO, Any

import urllib3
from boto3.exceptions import Boto3Error
from botocore import exceptions
from botocore.config import Config
from django.core.files import File
from django.utils.translation import gettext_noop
from storages.backends.s3 import S3Storage

from library.machine.storage import FileArchived, FileUnavailable, StoreError

CHUNK = 1 << 20
PAUSES_AFTER_A_BREAK = (0, 0.2, 1, 2, 0)  # in seconds; they start again whenever some bytes arrive
SECONDS_BETWEEN_PROBES = 5
_PROBE = "write-test"
_PATIENT = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 3})
_IMPATIENT = Config(connect_timeout=2, read_timeout=3, retries={"total_max_attempts": 1})
_FAILURES = (exceptions.BotoCoreError, exceptions.ClientError, Boto3Error, urllib3.exceptions.HTTPError)

# /healthz shows these to anybody, so they name no bucket, address or key.
_UNREACHABLE = gettext_noop("The library cannot reach its S3 server just now. Try again in a minute.")
_BROKEN_OFF = gettext_noop("Downloads from the library's S3 server keep breaking off. Try again in a minute.")
_WRONG_KEYS = gettext_noop(
    "The S3 server does not accept the library's keys. "
    "An administrator must check CLASSMARK_S3_ACCESS_KEY and CLASSMARK_S3_SECRET_KEY."
)
_WRONG_REGION = gettext_noop("The S3 bucket is in another region. An administrator must check CLASSMARK_S3_REGION.")
_NO_BUCKET = gettext_noop(
    "The library's S3 bucket does not exist. An administrator must create it, or check CLASSMARK_S3_BUCKET."
)
_CAUSES = {
    **dict.fromkeys(("NoSuchBucket", "InvalidBucketName", "ParamValidationError"), _NO_BUCKET),
    **dict.fromkeys(("InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken"), _WRONG_KEYS),
    **dict.fromkeys(("NoCredentialsError", "PartialCredentialsError"), _WRONG_KEYS),
    **dict.fromkeys(("PermanentRedirect", "AuthorizationHeaderMalformed"), _WRONG_REGION),
    "RequestTimeTooSkewed": gettext_noop("The S3 server refuses requests because its clock and the library's differ."),
    "SSLError": gettext_noop(
        "No secure connection to the S3 server can be made. "
        "An administrator must check its certificate and CLASSMARK_S3_ENDPOINT."
    ),
}
_DENIED = ("AccessDenied", "403")


class BucketStorage(S3Storage):
    _last_probe: tuple[float, StoreError | None] = (-SECONDS_BETWEEN_PROBES, None)
    _may_not_write = False

    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {"client_config": _PATIENT}

    def stream(self, name: str) -> IO[bytes]:
        """A file that is fetched as it is read, so that a paused reader costs no disk or memory."""
        return io.BufferedReader(_Download(self, name), 2**16)

    def _open(self, name: str, mode: str = "rb") -> File:
        """Download the whole file first: parsers seek in it, and would mistake an outage for a damaged file."""
        copy = tempfile.SpooledTemporaryFile(self.max_memory_size)  # noqa: SIM115 (the caller closes it)
        with self.stream(name) as stream:
            shutil.copyfileobj(stream, copy, CHUNK)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File) -> str:
        try:
            return super()._save(name, content)
        except _FAILURES as failure:
            self._may_not_write = _code(failure) in _DENIED
            raise _explained(failure, "s3:PutObject") from failure

    def delete(self, name: str) -> None:
        with _explaining("s3:DeleteObject"):
            super().delete(name)

    def exists(self, name: str) -> bool:
        # By listing, as the answer to HEAD has no body to tell a missing file from a missing bucket.
        with _explaining("s3:ListBucket"):
            return self._keys(self.connection.meta.client, name, 1) == [self._normalize_name(name)]

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with _explaining("s3:ListBucket"):
            return super().listdir(name)

    def fetch(self, name: str, **options: str) -> dict[str, Any]:
        try:
            client = self.connection.meta.client
            return client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name), **options)
        except _FAILURES as failure:
            code = _code(failure)
            if code in ("NoSuchKey", "404"):
                raise FileNotFoundError(f"The bucket has no file {name}.") from failure
            if code == "InvalidObjectState":
                message = gettext_noop(
                    "The file is archived in S3 cold storage, such as Glacier. Restore it there first."
                )
                raise FileArchived(message) from failure
            if code in _DENIED:
                # Without the right to list, S3 also answers "forbidden" for a file that is merely missing.
                self._try_reading(client, besides=self._normalize_name(name))
                message = gettext_noop(
                    "The S3 server forbids reading this file. An administrator must check its permissions."
                )
                raise FileUnavailable(message) from failure
            raise _explained(failure, "s3:GetObject") from failure

    def trouble(self) -> StoreError | None:
        """Why the bucket cannot be used. One thread asks the server, now and then; the others get the last answer."""
        asked_at, found = self._last_probe
        if time.monotonic() - asked_at >= SECONDS_BETWEEN_PROBES:
            self._last_probe = time.monotonic(), found
            found = self._probe()
            self._last_probe = time.monotonic(), found
        return found

    def _probe(self) -> StoreError | None:
        try:
            with _explaining("s3:ListBucket"):
                client = self._impatient_client
            self._try_reading(client)
            if self._may_not_write:  # test writing only after a refusal: a versioned bucket keeps each test
                with _explaining("s3:PutObject"):
                    client.put_object(Bucket=self.bucket_name, Key=self._normalize_name(_PROBE))
                self._may_not_write = False
                with suppress(*_FAILURES):
                    client.delete_object(Bucket=self.bucket_name, Key=self._normalize_name(_PROBE))
        except StoreError as trouble:
            return trouble
        return None

    @cached_property
    def _impatient_client(self) -> Any:
        options = {"region_name": self.region_name, "endpoint_url": self.endpoint_url, "verify": self.verify}
        return self._create_session().client("s3", config=_IMPATIENT, **options)

    def _try_reading(self, client: Any, besides: str = "") -> None:
        """Raises unless the bucket can be listed, and one of a few files read. A single file proves nothing."""
        with _explaining("s3:ListBucket"):
            keys = [key for key in self._keys(client, "originals/", 3) if key != besides]
        refusal = None
        for key in keys:
            try:
                client.get_object(Bucket=self.bucket_name, Key=key, Range="bytes=0-0")["Body"].close()
                return
            except _FAILURES as failure:
                if _code(failure) in ("NoSuchKey", "InvalidObjectState", "InvalidRange"):
                    return
                refusal = failure
                if _code(failure) not in _DENIED:
                    break
        if refusal:
            raise _explained(refusal, "s3:GetObject") from refusal

    def _keys(self, client: Any, prefix: str, count: int) -> list[str]:
        listed = client.list_objects(Bucket=self.bucket_name, Prefix=self._normalize_name(prefix), MaxKeys=count)
        return [entry["Key"] for entry in listed.get("Contents", ())]


class _Download(io.RawIOBase):
    """One version of one file, which asks again from where it is if the connection breaks."""

    _body: Any = None

    def __init__(self, storage: BucketStorage, name: str) -> None:
        self._storage, self._name = storage, name
        reply = storage.fetch(name)
        self._body, self._size, self._version = reply["Body"], reply["ContentLength"], reply["ETag"]
        self._position = self._body_position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size or not len(buffer):
            return 0
        for pause in PAUSES_AFTER_A_BREAK:
            if chunk := self._next(len(buffer)):
                buffer[: len(chunk)] = chunk
                self._position = self._body_position = self._position + len(chunk)
                return len(chunk)
            time.sleep(pause)
        raise StoreError(_BROKEN_OFF)

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _next(self, count: int) -> bytes:
        """The next bytes, or none if the connection broke."""
        if self._body is None or self._body_position != self._position:
            self._hang_up()
            self._body = self._storage.fetch(self._name, Range=f"bytes={self._position}-", IfMatch=self._version)[
                "Body"
            ]
            self._body_position = self._position
        with suppress(*_FAILURES, OSError):
            if chunk := self._body.read(count):
                return chunk
        self._hang_up()
        return b""

    def _hang_up(self) -> None:
        if self._body is not None:
            self._body.close()
            self._body = None


@contextmanager
def _explaining(right: str) -> Iterator[None]:
    try:
        yield
    except _FAILURES as failure:
        raise _explained(failure, right) from failure


def _code(failure: BaseException) -> str:
    if isinstance(failure, exceptions.ClientError):
        return str(failure.response.get("Error", {}).get("Code"))
    return type(failure).__name__


def _explained(failure: BaseException, right: str) -> StoreError:
    """Turn a failure of S3 into our own error. `right` is the permission that the request needed."""
    code = _code(failure)
    if code in _DENIED:
        message = gettext_noop("The library's S3 keys lack the right %(right)s. An administrator must grant it.")
        return StoreError(message, right=right)
    if code in _CAUSES:
        return StoreError(_CAUSES[code])
    if isinstance(failure, exceptions.ClientError):
        return StoreError(gettext_noop("The library's S3 server answers with the error %(code)s."), code=code)
    return StoreError(_UNREACHABLE)
