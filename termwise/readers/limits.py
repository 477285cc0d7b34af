"""How much is too much. docs/formats.md states these numbers."""

from termwise.errors import TermwiseError

MAX_DOCUMENT_BYTES = 10_000_000
MAX_CLASSES = 2000
MAX_JSON_COLUMNS = 200
MAX_UNPACKED_BYTES = 10 * 10**9
# Text packs 3 to 20 times. Past both of these, a small file is about to fill the memory.
MAX_PACKING_RATIO = 200
ANY_RATIO_BYTES = 100 * 10**6


def check_document(size: int, where: str) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise TermwiseError(
            f"{where} is larger than {MAX_DOCUMENT_BYTES:,} bytes, the limit for one document:"
            " shorten or remove it"
        )


def check_unpacked(size: int, packed_size: int | None, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TermwiseError(
            f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes: use a sample"
        )
    if packed_size is not None and size > max(ANY_RATIO_BYTES, MAX_PACKING_RATIO * packed_size):
        raise TermwiseError(
            f"{name} unpacks to more than {MAX_PACKING_RATIO} times its size, which is the limit:"
            " if you trust it, unpack it yourself"
        )
