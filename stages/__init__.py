"""The pipeline's stages. This runs before each of them, and before anything heavy is imported."""

import importlib.util
import os
import sys

if not all(map(importlib.util.find_spec, ["termwise", "numba", "safetensors"])):
    sys.exit(
        f"termwise: {sys.executable} is not the Python that termwise is installed in. Activate that"
        " environment (in a clone: source .venv/bin/activate), or run `termwise dvc repro`."
    )

# BLAS need start no threads, and threadpoolctl cannot limit those of Apple's Accelerate.
for variable in ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]:
    os.environ[variable] = "1"
# Ctrl-C while a stage is still importing needs no traceback either.
sys.excepthook = lambda *error: (
    None if error[0] is KeyboardInterrupt else sys.__excepthook__(*error)
)
