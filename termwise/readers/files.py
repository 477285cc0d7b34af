"""One file, on disk or in an archive, as bytes and as text."""

import codecs
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from termwise.errors import TermwiseError
from termwise.readers import limits
from termwise.readers.batches import Context

if TYPE_CHECKING:
    import pyarrow as pa

BLOCK_BYTES, _SMALL_BYTES = 2**23, 2**16
# How a compressed file starts, under the name of the standard library's module for it.
_COMPRESSED = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh\d1AY&SY)|(?P<lzma>\xfd7zXZ)")
# chardet's confidence: too low to go on, and low enough to mention.
_HOPELESS, _DOUBTFUL = 0.01, 0.2
_LITTLE_BYTES = 2000
_CLOSE = 0.9  # of the best guess's confidence
# Long runs of ASCII say nothing of the encoding, and would outvote the few letters that do.
_FAR_ASCII = re.compile(rb"(?:\A|([\0-\x7f]{32}))[\0-\x7f]+(?:\Z|([\0-\x7f]{32}))")


class File(NamedTuple):
    name: str
    size: int
    open_packed: Callable[[], IO[Any]]

    @property
    def suffix(self) -> str:
        """In lower case, and looking through compression: `csv` for `A.CSV.gz`."""
        stem, _, suffix = self.name.lower().rpartition(".")
        if suffix in ("gz", "bz2", "xz"):
            stem, _, suffix = stem.rpartition(".")
        return suffix if stem else ""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.open_packed() as stream:
            packed = _COMPRESSED.match(stream.peek(10))  # type: ignore[attr-defined]
            yield import_module(str(packed.lastgroup)).open(stream) if packed else stream

    def head(self) -> bytes:
        with reading(self.name), self.open() as stream:
            return stream.read(512)


@contextmanager
def reading(name: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a library's complaint about a damaged file into one line that names the file."""
    try:
        yield
    except TermwiseError:
        raise
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, *errors) as error:  # type: ignore[misc]
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())[:200]
        raise TermwiseError(f"{name} cannot be read: {cause}") from None


def read_whole_lines(file: File, context: Context, *, limited: bool = True) -> Generator[bytes]:
    """UTF-8 in blocks that each end a line, with `\\n` for every line ending.

    If `limited`, no line may be longer than a document.
    """
    rest = b""
    for block in _as_utf8(read_blocks(file), file, context):
        block = rest + block
        end = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
        rest = block[end:]
        if limited:
            limits.check_document(len(rest), f"a line of {file.name}")
        if end:
            yield _with_newlines(block[:end])
    if rest:
        yield _with_newlines(rest + b"\n")


def lines_of(block: bytes) -> list[str]:
    # Not splitlines, which also cuts at Unicode's line separators.
    return block.decode().split("\n")[:-1]


def line_at(blocks: Iterable[bytes], offset: int) -> int:
    """Counting lines would slow every file, so only one with an error is read again for it."""
    line = 1
    for block in blocks:
        line += block.count(b"\n", 0, offset)
        if (offset := offset - len(block)) <= 0:
            break
    return line


def read_document(file: File, context: Context) -> str:
    """A file that holds one text, with `\\n` for every line ending."""
    with file.open_packed() as stream:  # which is quicker, over many small files
        data = stream.read(min(file.size, limits.MAX_DOCUMENT_BYTES + 1))
    if _COMPRESSED.match(data):
        with file.open() as stream:
            data = stream.read(limits.MAX_DOCUMENT_BYTES + 1)
    limits.check_document(len(data), file.name)
    return _with_newlines(b"".join(_as_utf8([data], file, context))).decode()


def arrow_reader(data: bytes) -> pa.BufferReader:
    """A copy in Arrow's memory. Its threads abort if they let go of Python's as Python exits."""
    import pyarrow as pa

    buffer = pa.allocate_buffer(len(data))
    np.frombuffer(buffer, np.uint8)[:] = np.frombuffer(data, np.uint8)
    return pa.BufferReader(buffer)


def _with_newlines(block: bytes) -> bytes:
    if b"\r" not in block:
        return block
    # Replacing two bytes by one is thirty times as slow as deleting one.
    codes = np.frombuffer(block, np.uint8)
    if (codes.take(np.flatnonzero(codes == ord("\r")) + 1, mode="clip") == ord("\n")).all():
        return block.replace(b"\r", b"")
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def read_blocks(file: File) -> Iterator[bytes]:
    unpacked = 0
    with file.open() as stream:
        while block := stream.read(BLOCK_BYTES):
            block += stream.readline(BLOCK_BYTES)
            limits.check_unpacked(unpacked := unpacked + len(block), file.size, file.name)
            yield block


def _as_utf8(blocks: Iterable[bytes], file: File, context: Context) -> Iterator[bytes]:
    """The first block that is not plain ASCII settles the encoding."""
    encoding, decoder, offset = context.options.encoding, None, 0
    for block in chain(blocks, [b""]):
        start, offset = offset, offset + len(block)
        if encoding == "auto" and (not block.isascii() or block.count(0, 0, 1000) > 3):
            encoding = _detect(block, file.name, context)
        is_ready = encoding == "utf-8" and len(block) > _SMALL_BYTES and _is_utf8(block)
        if encoding != "auto" and not is_ready:
            decoder = decoder or codecs.getincrementaldecoder(encoding)()
            try:
                block = decoder.decode(block, final=not block).encode()
            except UnicodeError as error:
                line = line_at(read_blocks(file), start + getattr(error, "start", 0))
                raise TermwiseError(
                    f"{file.name}, line {line}, is not {encoding} text: correct the line, or set"
                    " data.encoding to the file's encoding"
                ) from None
        yield block.removeprefix(codecs.BOM_UTF8)


def _is_utf8(block: bytes) -> bool:
    try:
        import pyarrow as pa
    except ModuleNotFoundError:  # in the light install, the decoder finds out
        return False

    ends = pa.py_buffer(np.array([0, len(block)], np.int64))
    text = pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(block)])
    try:
        text.validate(full=True)  # twenty times as fast as decoding
    except pa.ArrowInvalid:
        return False
    return True


def _detect(block: bytes, name: str, context: Context) -> str:
    # Other encodings seldom spell a UTF-8 character by chance. chardet would take UTF-8 with one
    # cut character for one of them, and garble all the rest.
    text = block.decode(errors="replace")
    n_wide = len(text) - len(text.encode("ascii", "ignore"))
    n_damaged = text.count("\ufffd") - block.count("\ufffd".encode())
    if n_damaged < n_wide / 3 and block.count(0, 0, 1000) <= 3:
        return "utf-8"

    import chardet

    sample = block if 0 in block else _FAR_ASCII.sub(rb"\1 \2", block)
    best, *others = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample),
        prefer_superset=True,
    )
    encoding, confidence = best["encoding"], best["confidence"]
    if not encoding and not n_damaged and not re.search(rb"[\1-\7]", block):
        return "utf-8"  # with cells padded by NULs
    if not encoding:
        raise TermwiseError(f"{name} is not text, and its suffix names no known format")
    close = [str(g["encoding"]) for g in others if g["confidence"] > _CLOSE * confidence]
    readings = {sample.decode(guess, "replace"): guess for guess in [*close[::-1], encoding]}
    likely = [guess for text, guess in readings.items() if "\ufffd" not in text] or [encoding]
    if confidence < _HOPELESS or len(likely) > 1:
        raise TermwiseError(f"{name} may be in {' or '.join(sorted(likely))}: set data.encoding")
    if confidence < _DOUBTFUL and len(sample) < _LITTLE_BYTES:
        context.note(
            f"The encoding, {encoding}, is a guess from little text. If letters look wrong, set"
            " data.encoding."
        )
    return encoding
