"""From a kernel's Python source to machine code that needs neither numba nor Python to run.

numba only translates each function to LLVM's IR. `numba.njit` would also optimise it and write its
machine code, and again within each caller, which takes longer than all the rest together.
"""

import gc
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

# Where the C interfaces have a tuple's items and an array's fields, in words from its start.
_ITEMS, _DATA = (each.__basicsize__ // np.dtype(np.intp).itemsize for each in (tuple, object))
_SHAPE = _DATA + 2


def compiled(function: _Function) -> _Function:
    """Marks part of a kernel. It may not allocate or raise: callers pass in all its memory."""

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
    """Object code whose C function `symbol` takes a tuple of arrays, as Python holds it.

    Args:
        module: The module that holds the kernel. It is imported here.
        name: The kernel's name in it.
        signature: The arrays that it will be called with.
        symbol: The name to export it under.
    """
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
    """IR that is only to be linked into other IR."""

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
    # Not the approximate reciprocal of full fastmath, which differs between makes of processor.
    flags.fastmath = {"contract", "reassoc", "nnan", "ninf", "nsz"}
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _Unoptimised(cpu_target.target_context.codegen(), function.__name__)
    return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library)


def _c_entry(module: ir.Module, kernel: Any) -> ir.Module:
    """Adds a function, named as the module is, that unpacks the arrays and calls the kernel."""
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
    """NUMBA_DISABLE_JIT and its like are meant for the user's own code, and would break ours."""
    # numba chooses its processor once and for all, so it must do so as the user says.
    numba.config.reload_config()
    cpu_target.target_context.codegen()
    users, collects = dict(vars(numba.config)), gc.isenabled()
    # The one setting that may not change once numba's threads run.
    numba.config._env_reloader.process_environ({"NUMBA_NUM_THREADS": users["NUMBA_NUM_THREADS"]})
    gc.disable()  # It would take a tenth of the time.
    try:
        yield
    finally:
        vars(numba.config).update(users)
        if collects:
            gc.enable()
