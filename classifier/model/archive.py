"""Arrays in an uncompressed npz archive. Large ones are mapped from the file, so that processes share one copy."""

import io
import mmap
import struct
import zlib
from collections.abc import Mapping
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

_MAPPED_FROM = 1 << 20  # bytes
_LOCAL_HEADER = struct.Struct("<26xHH")  # it ends with the lengths of the name and of the extra fields
_FIELD_HEADER, _PADDING_FIELD, _ZIP64_FIELD_SIZE = struct.Struct("<HH"), 0xD935, 20


def write_arrays(file: IO[bytes], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Unlike `np.savez`, it aligns each array in the file. NumPy would copy an unaligned one at every use."""
    with ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            entry = ZipInfo(f"{name}.npy")
            headers = _LOCAL_HEADER.size + len(entry.filename.encode()) + _FIELD_HEADER.size + _ZIP64_FIELD_SIZE
            gap = -(file.tell() + headers) % npy.ARRAY_ALIGN
            entry.extra = _FIELD_HEADER.pack(_PADDING_FIELD, gap) + bytes(gap)
            with archive.open(entry, "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(array), allow_pickle=False)


def read_arrays(file: IO[bytes]) -> Arrays:
    """They outlast the open file, and its removal. Every checksum is tested."""
    with ZipFile(file) as archive:
        mapped = _mapped(file)
        return {entry.filename.removesuffix(".npy"): _array(archive, entry, mapped) for entry in archive.infolist()}


def _mapped(file: IO[bytes]) -> memoryview | None:
    """Copy on write, since some compiled code refuses an array that is read-only."""
    try:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except (io.UnsupportedOperation, OSError):  # it is in memory, or on a filesystem that cannot map
        return None


def _array(archive: ZipFile, entry: ZipInfo, mapped: memoryview | None) -> NDArray[Any]:
    with archive.open(entry) as member:
        if mapped is None or entry.file_size < _MAPPED_FROM:
            return npy.read_array(member, allow_pickle=False)
        start = entry.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(mapped, entry.header_offset))
        if start % npy.ARRAY_ALIGN:  # as in a file before version 4
            return npy.read_array(member, allow_pickle=False)
        content = mapped[start : start + entry.file_size]
        if zlib.crc32(content) != entry.CRC:
            raise BadZipFile(entry.filename)
        npy.read_magic(member)
        shape, by_column, kind = npy.read_array_header_1_0(member)
        return np.frombuffer(content, kind, offset=member.tell()).reshape(shape, order="F" if by_column else "C")
