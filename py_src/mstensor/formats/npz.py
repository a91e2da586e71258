"""NumPy's .npz files: a zip archive of .npy members."""

import io
import struct
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO, Any

from ..errors import FormatError, label
from ..limits import MAX_TENSORS, max_decoded_bytes
from ..tensor import Tensor
from .left_out import LeftOut
from .names import unique_keys
from .npy import PIECE_BYTES, read_array, surplus, write_npy
from .refusals import check_limit

# The methods that NumPy writes, and how far each can expand.
_MAX_EXPANSION = {zipfile.ZIP_STORED: 1, zipfile.ZIP_DEFLATED: 1032}
_MAX_NAME_BYTES = 65_535 - len(".npy")
# The record that ends an archive, and the longest comment after it.
_END_RECORD_REACH = 22 + 65_535
_LOCAL_HEADER_BYTES = 30
_DIRECTORY_ENTRY = struct.Struct("<4s24xHHH12x")
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError, ValueError)


def read_npz(data: memoryview) -> list[Tensor | LeftOut]:
    try:
        with zipfile.ZipFile(_ArchiveFile(data)) as archive:
            _check_count(data, archive)
            members = [member for member in archive.infolist() if _holds_data(member)]
            _check_overlap(archive.infolist(), len(data))
            _check_members(members, len(data))
            return [part for member in members for part in _read_member(archive, member)]
    except FormatError:
        raise
    except _DAMAGE as error:
        raise FormatError(f"the .npz archive is truncated or damaged: {error}") from error


def write_npz(tensors: Sequence[Tensor], file: IO[bytes]) -> None:
    # zipfile would cut a name at a NUL, and on Windows turn a backslash into a slash.
    names = [tensor.name.replace("\0", "_").replace("\\", "/") for tensor in tensors]
    with zipfile.ZipFile(file, "w") as archive:
        for key, tensor in zip(unique_keys(names), tensors, strict=True):
            check_limit(len(key.encode()), _MAX_NAME_BYTES, "bytes in the name of an .npz member")
            member = zipfile.ZipInfo(f"{key}.npy")
            # The same bytes on every platform.
            member.create_system = 3
            # An estimate, from which zipfile tells whether it needs 64-bit sizes.
            member.file_size = tensor.data_size + 1024
            with archive.open(member, "w") as stream:
                write_npy(tensor, stream)


class _ArchiveFile(io.RawIOBase):
    """A buffer as a file, which BytesIO would copy. It also caps the archive's directory."""

    def __init__(self, data: memoryview) -> None:
        self._data, self._position = data, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = max(0, offset + (0, self._position, len(self._data))[whence])
        return self._position

    def read(self, size: Any = -1, /) -> bytes:
        piece = bytes(self._data[self._position :][: size if size >= 0 else None])
        self._position += len(piece)
        # zipfile reads the directory in one piece, then makes an object of every entry.
        if piece.startswith(b"PK\1\2"):
            _check_directory(piece)
        return piece


def _check_directory(directory: bytes) -> None:
    position = count = 0
    while position + _DIRECTORY_ENTRY.size <= len(directory):
        signature, *lengths = _DIRECTORY_ENTRY.unpack_from(directory, position)
        if signature != b"PK\1\2":
            return
        position += _DIRECTORY_ENTRY.size + sum(lengths)
        count += 1
        if count > MAX_TENSORS:
            raise FormatError(f"expected at most {MAX_TENSORS:,} tensors in a file, got more")


def _check_count(data: memoryview, archive: zipfile.ZipFile) -> None:
    """zipfile ignores the stated count, so a damaged directory could hide members."""
    tail = bytes(data[-_END_RECORD_REACH:])
    start = tail.rfind(b"PK\5\6", 0, len(tail) - 18)
    stated, found = int.from_bytes(tail[start + 10 : start + 12], "little"), len(archive.infolist())
    if stated not in (found, found % 2**16, 0xFFFF):
        raise FormatError(f"the archive is damaged: expected {stated} members, got {found}")


def _check_overlap(members: Sequence[zipfile.ZipInfo], file_size: int) -> None:
    """zipfile ignores this or warns of it, depending on its version."""
    limit = file_size
    for member in sorted(members, key=lambda member: -member.header_offset):
        if not 0 <= member.header_offset <= limit - _LOCAL_HEADER_BYTES - member.compress_size:
            raise FormatError(
                f"the archive is damaged: member {member.filename!r} overlaps another or an end"
            )
        limit = member.header_offset


def _holds_data(member: zipfile.ZipInfo) -> bool:
    """Not a folder, nor what macOS adds to an archive that a user zips again."""
    path = f"/{member.filename}"
    is_extra = path.endswith(("/", "/.DS_Store")) or (
        path.startswith("/__MACOSX/") and "/._" in path
    )
    return not is_extra


def _check_members(members: Sequence[zipfile.ZipInfo], file_size: int) -> None:
    for member in members:
        subject = f"member {member.filename!r}"
        if member.flag_bits & 1:
            raise FormatError(f"{subject} is encrypted, which is not supported")
        if member.compress_type not in _MAX_EXPANSION:
            raise FormatError(
                f"{subject}: expected stored or deflated data, got method {member.compress_type}"
            )
        if member.file_size > member.compress_size * _MAX_EXPANSION[member.compress_type]:
            raise FormatError(
                f"{subject} is damaged: {member.compress_size:,} bytes cannot hold "
                f"the {member.file_size:,} that it claims"
            )
    decoded = sum(member.file_size for member in members)
    check_limit(decoded, max_decoded_bytes(file_size), "decompressed bytes from this file")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> list[Tensor | LeftOut]:
    is_npy = member.filename.lower().endswith(".npy")
    name = member.filename[:-4] if is_npy else member.filename
    if not (is_npy or member.file_size):
        return [LeftOut(label(name), "it is empty")]
    with archive.open(member) as stream:
        part = read_array(stream.read, member.file_size, name)
        # Reaching the end is what makes zipfile compare the checksum.
        rest = sum(map(len, iter(lambda: stream.read(PIECE_BYTES), b"")))
    return [part] if isinstance(part, LeftOut) else [part, *surplus(rest, name)]
