"""Running Python as if only the libraries of light/pyproject.toml were installed."""

import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from projects import ROOT, run

LIGHT = tomllib.loads((ROOT / "light/pyproject.toml").read_text(encoding="utf-8"))["project"]


def run_light(code, folder, *arguments, extra=None, **options):
    start = f"import sys; sys.modules.update(dict.fromkeys({absent_modules(extra)}))\n"
    return run([sys.executable, "-c", start + code, *arguments], folder, **options)


@cache
def absent_modules(extra):
    requirements = LIGHT["dependencies"] + LIGHT["optional-dependencies"].get(extra, [])
    kept = distributions(requirements) | {"termwise"}
    providers = packages_distributions()
    return [name for name, own in providers.items() if kept.isdisjoint(map(canonicalize_name, own))]


def distributions(requirements):
    """These, and all that they require."""
    needed = [r for r in map(Requirement, requirements) if not r.marker or r.marker.evaluate()]
    inner = (distributions(requires(one.name) or []) for one in needed)
    return {canonicalize_name(one.name) for one in needed}.union(*inner)
