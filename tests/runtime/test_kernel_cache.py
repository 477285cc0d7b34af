"""The cache of compiled kernels, which processes and copies of a project share."""

import shutil
import sys

import pytest
from projects import run

pytestmark = pytest.mark.slow

SCRIPT = """
import sys
import numpy as np
from termwise.runtime.jit import kernel

@kernel
def double(values):
    for at in range(len(values)):
        values[at] *= 2

for kind in sys.argv[1:]:
    values = np.array([2, 1], kind)
    double(values)
    assert values.tolist() == [4, 2], values
print(sum(double.stats.cache_misses.values()))
"""
FULL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""


@pytest.fixture
def compilations(tmp_path):
    def count(*kinds, script="kernels.py"):
        cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return int(run([sys.executable, script, *kinds], tmp_path, env=cache).stdout)

    (tmp_path / "kernels.py").write_text(SCRIPT)
    return count


def test_an_entry_that_is_emptied_cut_or_for_other_types_is_a_miss(compilations, tmp_path):
    kinds = ["float32", "int32", "int64", "uint8"]
    assert compilations(*kinds) == 4
    emptied, cut, overwritten, whole = (tmp_path / "cache").glob("*/*")
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-50])
    shutil.copy(whole, overwritten)
    assert compilations(*reversed(kinds)) == 3
    (tmp_path / "copy").mkdir()
    assert compilations(*kinds, script=shutil.copy(tmp_path / "kernels.py", tmp_path / "copy")) == 0


def test_a_full_disk_is_a_miss(compilations, tmp_path):
    (tmp_path / "kernels.py").write_text(FULL_DISK + SCRIPT)
    assert compilations("float32") == 1
    assert not list((tmp_path / "cache").glob("*/*"))
