"""The one error that users are shown, and how it reaches them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

_FORMAT_LIBRARIES = ("chardet", "pyarrow", "python_calamine")


class TermwiseError(ValueError):
    """Something that the user can put right. The message names the cause and the remedy."""


class DamagedFile(TermwiseError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged, or was not written by termwise ({cause})")
        self.path = path


def is_light_install() -> bool:
    return not find_spec("dvc")


def needs_whole_install(what: str) -> str:
    return (
        f"{what} needs the whole of termwise, and this is the light install, which predicts:"
        " install ./termwise in its place"
    )


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End the process with one line, and no traceback, on anything that is not a bug."""
    try:
        yield
    except (TermwiseError, OSError) as error:
        sys.exit(f"termwise: {error}")
    except ModuleNotFoundError as error:
        if not is_light_install():
            raise
        library = str(error.name).partition(".")[0]
        if library not in _FORMAT_LIBRARIES:
            sys.exit(f"termwise: {library} is missing: {needs_whole_install('this')}")
        sys.exit(
            f"termwise: this input needs {library}, which the light install leaves out: give CSV,"
            " JSON or lines in UTF-8, or install ./termwise/light[formats]"
        )
    except MemoryError:
        sys.exit(
            "termwise: out of memory. Raise vectorize.min_df, or lower vectorize.word_ngrams or"
            " vectorize.char_ngrams."
        )
    except KeyboardInterrupt:
        print("termwise: interrupted", file=sys.stderr)
        sys.exit(130)
