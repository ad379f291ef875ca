"""Sixteen 32-bit sums in vector registers, which numba's vectoriser does not keep there by itself.

LLVM maps these operations onto whatever the processor has: SSE, AVX2, AVX-512 or NEON.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from vnner.kernels import LANES

_I16, _I32 = ir.IntType(16), ir.IntType(32)
_SUMS = ir.VectorType(_I32, LANES)
_PAIRS = ir.VectorType(_I16, 2 * LANES)
_PRODUCTS = ir.VectorType(_I32, 2 * LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _SUMS))


def _address(context: Any, builder: Any, kind: Any, place: Any, of: ir.Type) -> Any:
    array, index = place
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), of.as_pointer())


def _pick(builder: Any, vector: Any, positions: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(_I32, len(positions)), positions)
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def zeros(_: Any) -> Any:
    return _lanes(), lambda *_: ir.Constant(_SUMS, None)


@intrinsic
def add_products(_: Any, sums: Any, inputs: Any, at: Any, weights: Any, start: Any) -> Any:
    """sums[i] + inputs[at] * weights[start + 2i] + inputs[at + 1] * weights[start + 2i + 1]"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pair = _address(context, builder, inputs, values[1:3], ir.VectorType(_I32, 1))
        repeated = builder.bitcast(_pick(builder, builder.load(pair, align=2), [0] * LANES), _PAIRS)
        row = builder.load(_address(context, builder, weights, values[3:5], _PAIRS), align=2)
        products = builder.mul(builder.sext(repeated, _PRODUCTS), builder.sext(row, _PRODUCTS))
        even, odd = (_pick(builder, products, list(range(i, 2 * LANES, 2))) for i in (0, 1))
        return builder.add(values[0], builder.add(even, odd))

    return _lanes(sums, inputs, types.intp, weights, types.intp), generate


@intrinsic
def store(_: Any, sums: Any, out: Any, start: Any) -> Any:
    """out[start + i] = sums[i]"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[0], _address(context, builder, out, values[1:], _SUMS), align=4)

    return types.void(sums, out, types.intp), generate
