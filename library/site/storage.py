"""The default storage: files in the data folder, on disk before `save` returns."""

from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage
from django.utils.encoding import force_bytes

from library.site import durable


class DurableStorage(FileSystemStorage):
    """Saving a name twice replaces the file in one step and keeps the name, as S3 does."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        durable.write_file(Path(self.path(name)), map(force_bytes, content.chunks()), settings.SCRATCH_DIR)
        return name
