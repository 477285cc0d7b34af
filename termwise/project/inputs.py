"""The files that a study reads, and the project's copies of them."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from termwise.errors import TermwiseError
from termwise.params import Params
from termwise.project.git import is_in_git, located, run_dvc
from termwise.readers.names import is_descriptor
from termwise.runtime.files import read_json, write_json
from termwise.runtime.fingerprint import content_digest, files_in

COPIES = Path("data/raw")


def input_paths(params: Params) -> dict[str, Path]:
    named = {
        "data.source": params.data.source,
        "data.test_source": params.data.test_source,
        "vectorize.vocabulary": params.vectorize.vocabulary,
    }
    # Any other name is one on the hub.
    if (encoder := params.model.encoder) and (Path(encoder).is_dir() or pointer_of(Path(encoder))):
        named["model.encoder"] = encoder
    return {key: Path(name) for key, name in named.items() if name}


def rows_files(path: Path) -> list[Path]:
    """The file of row numbers that a descriptor names, if `path` is one and names one."""
    try:
        values = YAML(typ="base").load(path) if is_descriptor(path) else None
    except YAMLError, OSError, ValueError:
        return []  # the reader says what is wrong with it
    rows = values.get("rows") if isinstance(values, dict) else None
    return [path.parent / rows] if rows and isinstance(rows, str) else []


def pointer_of(path: Path) -> Path | None:
    """The .dvc file that tracks `path`, or a folder that holds it."""
    pointers = (Path(f"{holder}.dvc") for holder in [path, *path.parents] if holder.name)
    return next((pointer for pointer in pointers if pointer.is_file()), None)


def place_in_project(root: Path, paths: dict[str, Path]) -> dict[str, Path]:
    """Where the project keeps each input, from its root. One that lies in it stays where it is."""
    places: dict[str, Path] = {}
    for key, path in paths.items():
        if path.is_relative_to(root):
            places[key] = path.relative_to(root)
            continue
        name = re.sub(r'^\.|[${}*?\[\]\\:"<>|]', "_", path.name)  # these trouble DVC or Windows
        is_taken = name.lower() in (place.name.lower() for place in places.values())
        places[key] = COPIES / (f"{key.rpartition('.')[2]}-{name}" if is_taken else name)
    return places


def carry(root: Path, original: Path, place: Path) -> list[Path]:
    """Put an input under DVC at `place`, as a copy if need be. Returns the files for git."""
    pairs = [(original, root / place)]
    for rows in map(located, rows_files(original)):
        copy = located(root / place.parent / os.path.relpath(rows, original.parent))
        if not copy.is_relative_to(root):
            raise TermwiseError(f"{rows} lies outside its descriptor's folder: pass --in-place")
        pairs.append((rows, copy))
    for_git = []
    for source, copy in pairs:
        if source != copy:
            if copy.exists() and content_digest(copy) != content_digest(source):
                raise TermwiseError(f"{copy} exists, and is no copy of {source}: move it away")
            _copy(source, copy)
            _note_original(source, copy)
        elif pointer_of(copy) or is_in_git(root, copy):
            continue
        else:
            run_dvc(copy.parent, "add", f"./{copy.name}")
        for_git += [Path(f"{copy}.dvc"), copy.with_name(".gitignore")]
    return [path for path in for_git if path.exists()]


def follow_original(copy: Path) -> list[str]:
    """Bring an edit of the original into the copy, unless the copy has changed as well."""
    # A queued experiment runs in a folder without the files that git ignores.
    note = _note_of(Path(os.environ.get("DVC_ROOT", ""), copy))
    if not note.is_file():
        return []
    last = read_json(note)
    original = Path(last["original"])
    if not any(files_in(original)):
        return [
            f"{original} is gone or empty, so its copy is studied. To forget it, delete {note}."
        ]
    if _stamp(original) == last["stamp"]:
        return []
    digest = content_digest(original)
    if digest == last["digest"]:
        write_json(_note_of(copy), last | {"stamp": _stamp(original)})
        return []
    if (copied := content_digest(copy)) != digest:
        if copied != last["digest"] or _version(copy) != last["version"]:
            raise TermwiseError(
                f"{original} has changed, and so has the project's copy. To study the original,"
                f" copy it over {copy}; to keep the project's version, delete {note}. Then run"
                " `dvc repro`"
            )
        _copy(original, copy)
    _note_original(original, copy)
    return [f"{original} has changed, and {copy} now holds the new version."]


def _copy(original: Path, copy: Path) -> None:
    """The copy is replaced and never written to, since it may be a link into DVC's cache."""
    partial, replaced = (copy.with_name(f".{copy.name}.{state}") for state in ("new", "old"))
    for folder in (partial, replaced):
        shutil.rmtree(folder, ignore_errors=True)
    for file in files_in(original):
        target = partial / file.relative_to(original)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    if copy.is_dir():
        copy.rename(replaced)
    partial.replace(copy)
    shutil.rmtree(replaced, ignore_errors=True)


def _note_original(original: Path, copy: Path) -> None:
    """Give the copy to DVC, and note what it was made from. The note stays out of git."""
    run_dvc(copy.parent, "add", f"./{copy.name}")
    digest = content_digest(copy)
    # No stamp if the original changed while it was copied, so that the next run looks again.
    stamp = _stamp(original)
    stamp = stamp if content_digest(original) == digest else ""
    note = {"original": str(original), "stamp": stamp, "digest": digest, "version": _version(copy)}
    write_json(_note_of(copy), note)


def _note_of(copy: Path) -> Path:
    return Path(f"{copy}.original")


def _version(copy: Path) -> list[str]:
    """What the .dvc file points at. `git pull` changes it before `dvc pull` changes the copy."""
    pointer = pointer_of(copy)
    return re.findall(r"md5: (\S+)", pointer.read_text(encoding="utf-8")) if pointer else []


def _stamp(path: Path) -> str:
    """Changes with any edit, and is quick, so that large data is not read on every run."""
    stats = ((file, file.stat()) for file in files_in(path))
    marks = [(str(file), s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in stats]
    return hashlib.sha256(ascii(marks).encode()).hexdigest()
