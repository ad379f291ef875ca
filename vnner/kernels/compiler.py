"""From a kernel's Python source to machine code that needs neither numba nor Python to run."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numpy.typing import NDArray

from vnner.kernels.machine_code import Signature

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Marks part of a kernel. It may not allocate or raise: callers pass in all its memory."""
    # Not the approximate reciprocal of full fastmath, which differs between makes of processor.
    fastmath = {"contract", "reassoc", "nnan", "ninf", "nsz"}
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(function, error_model="numpy", fastmath=fastmath, **options))


def compile_kernel(
    function: Callable[..., int], signature: Signature, symbol: str, machine: llvm.TargetMachine
) -> bytes:
    """Object code whose C function `symbol` takes each array as its address and then its shape."""
    entry = _c_entry(function, signature)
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
