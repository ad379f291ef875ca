"""From a kernel's Python source to machine code that needs neither numba nor Python to run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core.registry import cpu_target
from numpy.typing import NDArray

Array = NDArray[Any]
# The element type and the number of dimensions of each argument.
Signature = Sequence[tuple[np.dtype[Any], int]]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Marks part of a kernel. It may not allocate or raise: callers pass in all its memory."""
    # Not the approximate reciprocal of full fastmath, which differs between makes of processor.
    fastmath = {"contract", "reassoc", "nnan", "ninf", "nsz"}
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(function, error_model="numpy", fastmath=fastmath, **options))


def compile_kernel(
    module: str, name: str, signature: Signature, symbol: str, machine: llvm.TargetMachine
) -> bytes:
    """Object code whose C function `symbol` takes each array as its address and then its shape.

    Args:
        module: The module that holds the kernel. It is imported here.
        name: The kernel's name in it.
        signature: The arrays that it will be called with.
        symbol: The name to export it under.
        machine: The processor to write code for.
    """
    with _default_settings():
        entry = _c_entry(getattr(import_module(module), name), signature)
    code = llvm.parse_assembly(entry.inspect_llvm())
    for part in [*code.functions, *code.global_variables]:
        if part.name == entry.native_name:
            part.name = symbol
        elif not part.is_declaration:
            part.linkage = "internal"
    # With all else private, this drops numba's error handling, which no kernel can reach.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(code, passes)
    for part in code.functions:
        if part.is_declaration and not part.name.startswith(("llvm.", "mem")):
            raise RuntimeError(f"the kernel {symbol} needs {part.name} from numba's runtime")
    return bytes(machine.emit_object(code))


@contextmanager
def _default_settings() -> Iterator[None]:
    """NUMBA_DISABLE_JIT and its like are meant for the user's own code, and would break ours."""
    # numba chooses its processor once and for all, so it must do so as the user says.
    numba.config.reload_config()
    cpu_target.target_context.codegen()
    users = dict(vars(numba.config))
    # The one setting that may not change once numba's threads run.
    numba.config._env_reloader.process_environ({"NUMBA_NUM_THREADS": users["NUMBA_NUM_THREADS"]})
    try:
        yield
    finally:
        vars(numba.config).update(users)


def _c_entry(function: Callable[..., int], signature: Signature) -> Any:
    parameters, types, arrays = [], [], []
    for number, (dtype, dimensions) in enumerate(signature):
        shape = [f"size{number}_{axis}" for axis in range(dimensions)]
        parameters += [f"address{number}", *shape]
        types += [numba.types.CPointer(numba.from_dtype(dtype))] + [numba.intp] * dimensions
        arrays.append(f"carray(address{number}, ({', '.join(shape)},))")
    source = f"lambda {', '.join(parameters)}: function({', '.join(arrays)})"
    entry = eval(source, {"function": function, "carray": numba.carray})
    return numba.cfunc(numba.intp(*types))(entry)
