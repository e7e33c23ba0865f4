"""How kernels are compiled and cached. Only files named *kernel.py use numba."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
from llvmlite import binding
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., object])


def _cache_folder() -> str:
    """A folder for this processor and this version of the kernels, in which all writers write the same.

    numba notices neither an edit to a kernel that another file calls, nor two kinds of processor that write
    one entry at once.
    """
    digest = hashlib.sha256((binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()).encode())
    for path in sorted(Path(__file__).parents[1].glob("*/*kernel.py")):
        digest.update(path.read_bytes())
    return os.path.join(os.environ.get("PHYLOLEARN_CACHE") or user_cache_dir("phylolearn"), digest.hexdigest()[:16])


_CACHE = _cache_folder()


def kernel(function: Function) -> Function:
    """Compile on first use. Division by zero gives inf or nan, as in NumPy."""
    settings = vars(numba.config)
    others, settings["CACHE_DIR"] = settings["CACHE_DIR"], _CACHE
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        settings["CACHE_DIR"] = others
