"""Calls kernels from cached machine code.

numba's own cache would work, but importing and initialising numba takes 0.6 s in every
process. So numba runs once on each machine, and later processes load its output with llvmlite.
"""

import ctypes
import hashlib
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import llvmlite
import llvmlite.binding as llvm
from numpy.typing import NDArray
from platformdirs import user_cache_path

from vnner.files import atomic_path
from vnner.kernels.processor import processor, target_machine

if TYPE_CHECKING:
    from vnner.kernels.compiler import Signature

log = logging.getLogger(__name__)

_loading = threading.Lock()
if sys.platform != "win32":
    # A fork waits for a load, or the child would inherit numba's and LLVM's locks, held for ever.
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


class Kernel:
    """A kernel is a compiled function of C-contiguous arrays. It runs without the GIL."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = f"{__package__}.{module}", name
        self._loaded: dict[Signature, Callable[..., int]] = {}

    def __call__(self, *arrays: NDArray[Any]) -> int:
        signature = tuple([(each.dtype, each.ndim) for each in arrays if each.flags.c_contiguous])
        if (function := self._loaded.get(signature)) is None:
            assert len(signature) == len(arrays), "an array is not contiguous"
            with _loading:
                function = self._loaded.get(signature) or self._load(signature)
                self._loaded[signature] = function
        return function(arrays)

    def _load(self, signature: "Signature") -> Callable[..., int]:
        symbol = f"{self._name}_{_digest(repr(signature))}"
        file = _cache_folder() / symbol
        code = _read_trusted(file)
        if code is None:
            from vnner.kernels.compiler import compile_kernel

            _announce_compiling()
            code = compile_kernel(self._module, self._name, signature, symbol)
            # Where nothing can be written, each process compiles for itself.
            with suppress(OSError):
                _write_private(file, code)
        engine = _engine()
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        return ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.py_object)(
            engine.get_function_address(symbol)
        )


def _write_private(file: Path, code: bytes) -> None:
    file.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
    file.parent.mkdir(0o700, exist_ok=True)
    file.parent.chmod(0o700)
    if _is_ours(file.parent.stat()):
        file.unlink(missing_ok=True)
        with atomic_path(file) as scratch:
            scratch.write_bytes(hashlib.sha256(code).digest() + code)
            scratch.chmod(0o600)


def _read_trusted(file: Path) -> bytes | None:
    """Returns the cached code, unless it is damaged or another user could have written it."""
    try:
        with file.open("rb") as stream:
            if not (_is_ours(os.fstat(stream.fileno())) and _is_ours(file.parent.stat())):
                return None
            checksum, code = stream.read(32), stream.read()
    except OSError:
        return None
    return code if hashlib.sha256(code).digest() == checksum else None


def _is_ours(status: os.stat_result) -> bool:
    """Checks that nobody else may write it. On Windows the cache folder is already private."""
    return os.name != "posix" or (status.st_uid == os.geteuid() and not status.st_mode & 0o022)


@cache
def _announce_compiling() -> None:
    log.info("Compiling for this processor. Later runs start at once.")


@cache
def _cache_folder() -> Path:
    sources = [file.read_text("utf-8") for file in sorted(Path(__file__).parent.glob("*.py"))]
    build = [sources, llvmlite.__version__, llvm.get_process_triple(), processor()]
    return user_cache_path("vnner") / _digest(repr(build))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _engine() -> llvm.ExecutionEngine:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
