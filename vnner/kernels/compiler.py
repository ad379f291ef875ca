"""Compiles a kernel's Python source to machine code that runs without numba or Python.

numba only translates each function to LLVM's IR. That takes two parts of its private API,
`compile_extra` and the hooks in `_Unoptimised`. The public `njit` and `register_jitable` also
optimise each function, and again inside each caller, which doubles the wait on the first run.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from importlib import import_module
from itertools import accumulate
from typing import Any, TypeVar

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler
from numba.core.codegen import CPUCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from vnner.kernels.processor import target_machine

Array = NDArray[Any]
# The element type and the number of dimensions of each argument.
Signature = Sequence[tuple[np.dtype[Any], int]]
_Function = TypeVar("_Function", bound=Callable[..., Any])

# The offsets, in machine words, of a tuple's items and a numpy array's fields in the C API.
_ITEMS, _DATA = (each.__basicsize__ // np.dtype(np.intp).itemsize for each in (tuple, object))
_SHAPE = _DATA + 2
_SETTINGS = ("DISABLE_JIT", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "JIT_COVERAGE")


def compiled(function: _Function) -> _Function:
    """Marks a kernel, or a function that a kernel calls, for compilation.

    The function may not allocate memory or raise an exception. Its caller passes in every array.
    """

    @wraps(function)  # numba reads its parameters.
    def typer(*arguments: Any) -> Any:
        return _translate(function, tuple(map(types.unliteral, arguments))).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        translated = _translate(function, signature.args)
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, signature, values)

    type_callable(function)(lambda _: typer)
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def compile_kernel(module: str, name: str, signature: Signature, symbol: str) -> bytes:
    """Returns object code whose C function `symbol` calls the kernel on a tuple of arrays."""
    arrays = tuple(types.Array(numba.from_dtype(dtype), axes, "C") for dtype, axes in signature)
    with global_compiler_lock, _default_settings():
        kernel = _translate(getattr(import_module(module), name), arrays)
        library = _Unoptimised(cpu_target.target_context.codegen(), symbol)
        library.add_ir_module(_c_entry(library.create_ir_module(symbol), kernel))
        library.add_linking_library(kernel.library)
        library.finalize()
        code = llvm.parse_assembly(library.get_llvm_str())
    # With all else private, optimising drops numba's error handling, which no kernel can reach.
    for part in [*code.functions, *code.global_variables]:
        if part.name != symbol and not part.is_declaration:
            part.linkage = "internal"
    machine, tuning = target_machine(), llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_interleaving = False  # The loops are short.
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(code, passes)
    for part in code.functions:
        if part.is_declaration and not part.name.startswith(("llvm.", "mem")):
            raise RuntimeError(f"the kernel {symbol} needs {part.name} from numba's runtime")
    return bytes(machine.emit_object(code))


class _Unoptimised(CPUCodeLibrary):
    """Skips numba's optimisation, because `compile_kernel` optimises once, after linking."""

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _translate(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.no_rewrites, flags.enable_ssa, flags.nrt, flags.error_model = True, True, False, "numpy"
    # Full fastmath would add approximate reciprocals, which differ between makes of processor.
    flags.fastmath = {"contract", "reassoc", "nnan", "ninf", "nsz"}
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _Unoptimised(cpu_target.target_context.codegen(), function.__name__)
    return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library)


def _c_entry(module: ir.Module, kernel: Any) -> ir.Module:
    """Adds a function with the module's name that unpacks the arrays and calls the kernel."""
    context, word = cpu_target.target_context, cgutils.intp_t
    entry = ir.Function(module, ir.FunctionType(word, [word.as_pointer()]), module.name)
    builder = ir.IRBuilder(entry.append_basic_block())

    def read(words: Any, position: int) -> Any:
        return builder.load(builder.gep(words, [word(position)]))

    arrays = []
    for item, array_type in enumerate(kernel.signature.args, _ITEMS):
        fields = builder.inttoptr(read(entry.args[0], item), word.as_pointer())
        array = context.make_array(array_type)(context, builder)
        sizes = builder.inttoptr(read(fields, _SHAPE), word.as_pointer())
        shape = [read(sizes, axis) for axis in range(array_type.ndim)]
        itemsize = word(context.get_abi_sizeof(array.data.type.pointee))
        strides = list(accumulate(shape[:0:-1], builder.mul, initial=itemsize))[::-1]
        data = builder.inttoptr(read(fields, _DATA), array.data.type)
        context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
        )
        arrays.append(array._getvalue())
    _, result = context.call_internal_no_propagate(builder, kernel.fndesc, kernel.signature, arrays)
    builder.ret(context.cast(builder, result, kernel.signature.return_type, types.intp))
    return module


@contextmanager
def _default_settings() -> Iterator[None]:
    """Suspends the user's numba settings, such as NUMBA_DISABLE_JIT, which would break kernels."""
    numba.config.reload_config()
    users = {name: getattr(numba.config, name) for name in _SETTINGS}
    vars(numba.config).update(dict.fromkeys(_SETTINGS, 0))
    try:
        yield
    finally:
        vars(numba.config).update(users)
