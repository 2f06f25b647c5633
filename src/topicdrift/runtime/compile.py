"""The decorator that compiles every kernel, with a disk cache that cannot go stale."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from topicdrift.runtime.progress import notice

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from topicdrift\.([\w.]+) import", re.MULTILINE)
_COMPILED = re.compile(rb"@kernel|@reduction|@subroutine|numba")

# What is to be called when a kernel turns out not to be in the cache.
on_miss: list[Callable[[], object]] = []


def kernel(function: _Function) -> _Function:
    """Compile `function` on first use. It runs without the GIL and without bounds checks.

    There is no fast-math. LLVM picks a loop's scalar or vector form by how close its arrays lie in
    memory, so a sum that it may reorder would differ from one call to the next.

    A first fit waits for its kernels, so they loop where NumPy would slice or reduce, and most are
    handed their scratch arrays. Each NumPy function that they called would be compiled too.
    """
    return _compiled(function, False)


def reduction(function: _Function) -> _Function:
    """Like `kernel`, with sums in vector registers. Only for a function that writes to no array."""
    return _compiled(function, {"reassoc", "contract"})


def subroutine(function: _Function) -> _Function:
    """Like `kernel`, for a function that only kernels call, and that allocates no array.

    It compiles in less time, and counts no references.
    """
    registered = register_jitable(fastmath=False, _nrt=False, error_model="numpy")(function)
    return cast(_Function, registered)


def _compiled(function: _Function, fastmath: bool | set[str]) -> _Function:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(fastmath=fastmath, **options)(function)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        with suppress(RuntimeError):  # Nothing is writable: compile in each process.
            compiled._cache = _KernelCache(function)
    return cast(_Function, compiled)


class _KernelCache(FunctionCache):
    """Numba watches a kernel's own file; this also watches the files that its callees are in."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        sources = _source_digest(Path(self._py_func.__code__.co_filename))
        return (*super()._index_key(signature, codegen), sources)

    def load_overload(self, signature: Any, context: Any) -> Any:
        loaded = super().load_overload(signature, context)
        # Two processes that save different variants at one moment may pick the same file name.
        if loaded is not None and loaded.signature.args == tuple(signature):
            return loaded
        _announce_compilation()
        for listener in on_miss.copy():
            listener()
        return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk costs the cache, not the result.
            super().save_overload(signature, data)


@cache
def _source_digest(file: Path) -> str:
    """Hash a module and the modules with compiled code that it imports, at any depth."""
    source = file.read_text(encoding="utf-8")
    imported = (_PACKAGE / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(source))
    callees = [path for path in imported if path != file and _has_compiled_code(path)]
    return sha256("".join([source, *map(_source_digest, callees)]).encode()).hexdigest()


def _has_compiled_code(file: Path) -> bool:
    return file.is_file() and bool(_COMPILED.search(file.read_bytes()))


@cache
def _announce_compilation() -> None:
    notice("Compiling kernels for this processor. Later runs reuse them.")
