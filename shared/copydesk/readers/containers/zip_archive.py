"""Zip archives. Nothing is written to disk, so a member's name is only a name."""

import io
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial

from copydesk.contracts.sources import MAX_FILE_BYTES, Document
from copydesk.readers.files import InputFile, Member, OverLimit, UnpackLimits, Unreadable, with_members
from copydesk.readers.formats import read_member, unsupported
from copydesk.sources.skipped import is_clutter

_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)
_LEADING = re.compile(r"\A(?:\.{0,2}/)+")
_ENCRYPTED = 0x1


def read(original: InputFile) -> Document:
    found = members(original.data, original.limits)
    return with_members(Document(title="", passages=()), found, partial(read_member, original.limits))


def members(data: bytes, limits: UnpackLimits) -> list[Member]:
    """List an archive's files, and those of archives in it. The limits are checked before any unpacking."""
    limits.enter()
    try:
        found = list(_members(data, limits))
    finally:
        limits.leave()
    if not found:
        raise Unreadable("The archive is empty.")
    return found


def _members(data: bytes, limits: UnpackLimits) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise Unreadable("The archive is corrupt, or is not a zip file. Make it again.") from None
    named = [(_LEADING.sub("", each.filename.replace("\\", "/")), each) for each in archive.infolist()]
    files = [
        (name, each) for name, each in named if name[-1:] != "/" and not any(map(is_clutter, name.split("/")))
    ]
    limits.take(sum(each.file_size for name, each in files if not unsupported(name)), len(files))
    for name, entry in sorted(files, key=lambda file: file[0]):
        load = partial(_load, archive, name, entry)
        if not name.lower().endswith(".zip"):
            yield Member(name, load)
            continue
        try:
            yield from (member._replace(name=f"{name}/{member.name}") for member in members(load(), limits))
        except OverLimit:
            raise
        except Unreadable as error:
            yield Member(name, partial(_refuse, error.cause))


def _refuse(cause: str) -> bytes:
    raise Unreadable(cause)


def _load(archive: zipfile.ZipFile, name: str, entry: zipfile.ZipInfo) -> bytes:
    if cause := unsupported(name):
        raise Unreadable(cause)
    if entry.flag_bits & _ENCRYPTED:
        raise Unreadable("The file is encrypted. Make the archive without a password.")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise Unreadable("It is a link, which is not followed.")
    if entry.file_size > MAX_FILE_BYTES:
        raise Unreadable(f"The file is too large: the limit is {MAX_FILE_BYTES >> 20} MB. Split it.")
    # Only these two can be unpacked a bounded piece at a time, whatever size the directory claims.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("It is compressed in an unusual way. Make the archive with plain Deflate.")
    try:
        with archive.open(entry) as packed:
            return packed.read(entry.file_size + 1)
    except _DAMAGE:
        raise Unreadable("The file is corrupt inside its archive. Make the archive again.") from None
