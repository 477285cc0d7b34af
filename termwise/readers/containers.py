"""List the files in a folder or an archive. No archive member is ever written under its name."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from termwise.errors import TermwiseError
from termwise.readers.files import BLOCK_BYTES, File, read_blocks, reading
from termwise.readers.limits import check_unpacked

_ZIP = b"PK\3\4"
_ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")
_UTF8_FLAG = 0x800
_HIDDEN = re.compile(r"(?:^|/)(?:\.|~\$|(?:__MACOSX|Thumbs\.db|desktop\.ini|Icon\r)(?:/|$))")
_OUTSIDE = re.compile(r"^/|^[A-Za-z]:/|(?:^|/)\.\.(?:/|$)")


def is_container(path: Path) -> bool:
    if path.is_dir() or path.name.lower().endswith(_ARCHIVES):
        return True
    # A download may have no suffix. A workbook is a zip too, but has one.
    head = single_file(path).head() if path.is_file() and not path.suffix else b""
    return head.startswith(_ZIP) or head[257:262] == b"ustar"


@contextmanager
def open_container(path: Path, encoding: str) -> Iterator[list[File]]:
    """The files that are not hidden, by their paths inside, with `/` between folders."""
    if path.is_dir():
        yield list(_walk(str(path), "", (os.path.realpath(path),)))
    else:
        is_zip = path.suffix.lower() == ".zip" or single_file(path).head().startswith(_ZIP)
        with _open_zip(path, encoding) if is_zip else _open_tar(path) as files:
            yield [file for file in files if not _HIDDEN.search(file.name)]


def single_file(path: Path) -> File:
    return File(str(path), path.stat().st_size, partial(path.open, "rb"))


def _walk(folder: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[File]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not _HIDDEN.match(entry.name)]
    for entry in visible:
        name = prefix + entry.name
        if entry.is_file():
            yield File(name, entry.stat().st_size, partial(open, entry.path, "rb"))
        # A link to a folder is followed, unless it leads back up.
        elif entry.is_dir() and (real := os.path.realpath(entry.path)) not in ancestors:
            yield from _walk(entry.path, name + "/", (*ancestors, real))


@contextmanager
def _open_zip(path: Path, encoding: str) -> Iterator[list[File]]:
    import zipfile

    def name_of(member: zipfile.ZipInfo) -> str:
        # `zip` and macOS write UTF-8 without the flag that says so, and zipfile assumes cp437.
        for written_in in [] if member.flag_bits & _UTF8_FLAG else ["utf-8", encoding]:
            with suppress(UnicodeError, LookupError):
                return member.filename.encode("cp437").decode(written_in)
        return member.filename

    # RuntimeError is how zipfile asks for a password.
    with reading(str(path), zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_unpacked(sum(m.file_size for m in members), path.stat().st_size, str(path))
        names = [_inner_name(name_of(member), path) for member in members]
        yield [
            File(name, member.file_size, partial(archive.open, member))
            for name, member in zip(names, members, strict=True)
            if not name.endswith("/")
        ]


@contextmanager
def _open_tar(path: Path) -> Iterator[list[File]]:
    """A compressed tar can only be read forwards, so it is first unpacked to a temporary file."""
    import tarfile
    import tempfile

    files, unpacked, packed = {}, 0, single_file(path)
    with reading(str(path), tarfile.TarError), tempfile.TemporaryFile() as spool:
        spool.writelines(read_blocks(packed))
        spool.seek(0)
        with tarfile.open(fileobj=spool, mode="r:") as archive:
            for member in archive:
                check_unpacked(unpacked := unpacked + member.size, packed.size, str(path))
                name = _inner_name(member.name, path)
                if member.isfile():
                    files[name] = File(name, member.size, partial(archive.extractfile, member))  # type: ignore[arg-type]
                elif member.issym() or member.islnk():
                    folder = Path(name).parent if member.issym() else ""
                    target = os.path.normpath(Path(folder, member.linkname))
                    if linked := files.get(_inner_name(target, path)):
                        files[name] = linked._replace(name=name)
                    elif not _HIDDEN.search(name):
                        raise TermwiseError(f"{path} holds a link, {name}: unpack it yourself")
            # tarfile takes a cut between members for the end. A whole tar ends in more zeros.
            if set(spool.read(BLOCK_BYTES)) != {0}:
                raise TermwiseError(f"{path} is cut short or damaged: get it again")
            yield list(files.values())


def _inner_name(name: str, archive: Path) -> str:
    name = name.replace("\\", "/")
    if _OUTSIDE.search(name):
        raise TermwiseError(f"{archive} is refused: its member {name!r} points outside it")
    return re.sub(r"/+", "/", name.removeprefix("./"))
