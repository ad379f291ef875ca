"""What `vnner.kernels.lanes` is for integers: sixteen sums of floats in vector registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from vnner.kernels import LANES

_SUMS = ir.VectorType(ir.FloatType(), LANES)
_FIRST_LANE = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)


class _FloatLanesType(types.Type):
    pass


_lanes = _FloatLanesType("float_lanes")
register_model(_FloatLanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _SUMS))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _SUMS.as_pointer())


@intrinsic
def zeros(_: Any) -> Any:
    return _lanes(), lambda *_: ir.Constant(_SUMS, None)


@intrinsic
def add_scaled(_: Any, sums: Any, factor: Any, weights: Any, start: Any) -> Any:
    """sums[i] + factor * weights[start + i]"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        one = builder.insert_element(ir.Constant(_SUMS, None), values[1], ir.IntType(32)(0))
        factors = builder.shuffle_vector(one, one, _FIRST_LANE)
        row = builder.load(_address(context, builder, weights, *values[2:]), align=4)
        products = builder.fmul(factors, row, flags=["contract"])
        return builder.fadd(values[0], products, flags=["contract"])

    return _lanes(sums, types.float32, weights, types.intp), generate


@intrinsic
def store(_: Any, sums: Any, out: Any, start: Any) -> Any:
    """out[start + i] = sums[i]"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[0], _address(context, builder, out, *values[1:]), align=4)

    return types.void(sums, out, types.intp), generate
