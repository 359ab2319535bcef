"""The decorator that compiles a kernel.

Kernels are serial and release the GIL; threads come from running one on many shards.
Numba's cache does not notice a change in another file, so a kernel's helpers stay in its file.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import caching, registry, typing
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.types.misc import unliteral
lazy from filelock import FileLock

from wordstitch.parallel.ahead import note_missing_kernel
from wordstitch.parallel.compiler import HelperCompiler, KernelCompiler

_LONGEST_WAIT = 30  # Seconds.
_held = ExitStack()  # Until the end of the one compilation that Numba allows at a time.


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with exact floating-point arithmetic."""
    return _compile(function, fastmath=False)


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with sums reordered and fused for SIMD: the same on every run on one machine."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile[Function: Callable[..., Any]](function: Function, **settings: Any) -> Function:
    settings |= {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return function if numba.config.DISABLE_JIT else cast(Function, Kernel(function, settings))


class Kernel(registry.CPUDispatcher):  # type: ignore[misc]
    """A function that is compiled in full if Python calls it, and as a helper if a kernel does."""

    def __init__(self, function: Callable[..., Any], settings: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=settings, pipeline_class=KernelCompiler)
        self._helpers: dict[tuple[Any, ...], Any] = {}
        self._helper_compiler = type(self._compiler)(
            function, self.targetdescr, settings, {}, HelperCompiler
        )
        with suppress(RuntimeError):  # No cache folder is writable.
            self._cache = _Cache(function)

    def __reduce__(self) -> str:
        return self.__qualname__

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, _no_collection(), _held:
            return super().compile(signature)

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Numba asks this for a call in a kernel. One copy serves all constant arguments."""
        parameters, args = self._compiler.fold_argument_types(args, keywords)
        args = tuple(map(unliteral, args))
        if args not in self._helpers:
            helper = self._helpers[args] = self._helper_compiler.compile(args, None)
            self.targetctx.insert_user_function(helper.fndesc, helper.fndesc, [helper.library])
        name, signature = self.__name__, self._helpers[args].signature
        return typing.make_concrete_template(name, name, [signature]), parameters, args, {}

    def get_overload(self, args: Any) -> Any:
        return self._helpers[tuple(args)].fndesc


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Unlike Numba's, this does not import all that the compiler knows: half a second."""
        rtsys.initialize(context)
        return self._loaded(signature, context) or self._in_turn(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except OSError:
            # Numba writes the index first, so it may now name a data file with stale code.
            self._delete_index()

    def _loaded(self, signature: Any, context: Any) -> Any:
        try:
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged index or data file can raise any exception.
            self._delete_index()
            return None

    def _delete_index(self) -> None:
        """Make the next run compile again. If the index cannot be deleted, run uncached."""
        try:
            Path(self.cache_path, f"{self._impl.filename_base}.nbi").unlink(missing_ok=True)
        except OSError:
            self.disable()

    def _in_turn(self, signature: Any, context: Any) -> Any:
        """Wait for any process that is compiling this kernel; if it still lacks, others wait.

        That also keeps two signatures from being stored under one name.
        """
        note_missing_kernel()
        with suppress(OSError, NotImplementedError):  # Then both compile it.
            self._impl.locator.ensure_cache_path()
            path = Path(self.cache_path, f"{self._impl.filename_base}.lock")
            _held.enter_context(FileLock(path, timeout=_LONGEST_WAIT))
        return self._loaded(signature, context)


@contextmanager
def _no_collection() -> Iterator[None]:
    """The compiler makes millions of objects, which the garbage collector would keep visiting."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
