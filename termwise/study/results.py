"""A step's result, as an attribute of a study that may also be a file."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, Self, overload

from termwise.runtime.storage import write_record


class Result[Value]:
    """Setting it writes the file, and getting it reads the file, if the study has a folder.

    `kind` names a class with `save` and `load`. It is imported only when a file is read.
    """

    def __init__(self, path: str, kind: str = "") -> None:
        self.path, self.kind = Path(path), kind

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, study: None, owner: type) -> Self: ...
    @overload
    def __get__(self, study: object, owner: type) -> Value: ...
    def __get__(self, study: Any, owner: type) -> Self | Value:
        if study is None:
            return self
        if self.name not in vars(study):
            vars(study)[self.name] = self.read(study.folder / self.path)
        return vars(study)[self.name]

    def __set__(self, study: Any, value: Value) -> None:
        vars(study)[self.name] = value
        if study.folder:
            self.write(study.folder / self.path, value)

    def read(self, path: Path) -> Value:
        module, _, name = self.kind.rpartition(".")
        return getattr(import_module(f"termwise.{module}"), name).load(path)

    def write(self, path: Path, value: Any) -> None:
        if value is None:  # DVC wants every output, used or not
            write_record(path, None)
        else:
            value.save(path)


class Plain[Value](Result[Value]):
    """A result of plain values, with the functions that write and read them."""

    def __init__(
        self, path: str, write: Callable[[Path, Any], None], read: Callable[[Path], Any]
    ) -> None:
        super().__init__(path)
        self._write, self._read = write, read

    def read(self, path: Path) -> Value:
        return self._read(path)

    def write(self, path: Path, value: Value) -> None:
        self._write(path, value)
