"""Limits BLAS and OpenMP to one thread, since their sums vary with the thread count.

A limit that applies to the whole process is reference-counted, and the last block to exit restores
it. A limit that applies to one thread is set by each block, and in each worker thread.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

lazy from threadpoolctl import OpenBLASController, get_cached_controller

_lock = threading.Lock()
_block_count = 0
_original_limits: list[tuple[Any, int]] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit every loaded library to one thread. Blocks may overlap, on any threads."""
    global _block_count, _original_limits
    libraries = _find_libraries()
    with _lock:
        if not _block_count:
            _original_limits = [
                (library, library.num_threads)
                for library in libraries.lib_controllers
                if not _is_thread_local(library)
            ]
        _set_process_limits([(library, 1) for library, _ in _original_limits])
        _block_count += 1
    try:
        with _select_thread_local(libraries).limit(limits=1):
            yield
    finally:
        with _lock:
            _block_count -= 1
            if not _block_count:
                _set_process_limits(_original_limits)
                OpenBLASController.clear_controlling_thread()


def create_thread_initializer() -> Callable[[], object]:
    """Return a function that sets the thread-local limits to 1 in the thread that calls it."""
    return partial(_select_thread_local(_find_libraries()).limit, limits=1)


def _find_libraries() -> Any:
    import_module("scipy.linalg")  # Only a BLAS that is loaded can be limited.
    return get_cached_controller()


def _is_thread_local(library: Any) -> bool:
    if library.internal_api == "openblas":
        return library.threading_layer == "openmp"
    return library.internal_api in ("mkl", "openmp")


def _select_thread_local(libraries: Any) -> Any:
    paths = [library.filepath for library in libraries.lib_controllers if _is_thread_local(library)]
    return libraries.select(filepath=paths)


def _set_process_limits(limits: list[tuple[Any, int]]) -> None:
    # threadpoolctl ignores a change to OpenBLAS's limit from any thread but the first that set it.
    OpenBLASController.clear_controlling_thread(force=True)
    for library, thread_count in limits:
        library.set_num_threads(thread_count)
