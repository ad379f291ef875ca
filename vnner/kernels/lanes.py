"""Gives kernels SIMD vectors: `LANES` numbers that one operation works on together.

numba's own vectoriser keeps no sums in registers, and gains little on loops as short as ours. LLVM
maps these onto whatever the processor has: SSE, AVX2, AVX-512 or NEON.

`+ - * /`, `min` and `max` work lane by lane, with another vector of the type or with a number.
`load(array, i, j)` is array[i, j : j + LANES], and `load_panel` reads `PANEL` numbers in the same
way. Indices left out are 0, and none is checked.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from vnner.kernels import LANES, PANEL
from vnner.kernels.processor import vnni_bits

Vector = Any
_I32 = ir.IntType(32)
_IS_ARM = binding.get_process_triple().startswith(("aarch64", "arm64"))


class _VectorType(types.Type):
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{count}x{dtype}")


@register_model(_VectorType)
def _model(manager: Any, vector: _VectorType) -> Any:
    element = manager.lookup(vector.dtype).get_value_type()
    return models.PrimitiveModel(manager, vector, ir.VectorType(element, vector.count))


def _pick(builder: Any, vector: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(lanes))(list(lanes)))


def _converted(context: Any, builder: Any, value: Any, source: Any, target: _VectorType) -> Any:
    """Broadcasts a number, or casts a vector. Floats are rounded to the nearest integer."""
    vector = context.get_value_type(target)
    if not isinstance(source, _VectorType):
        number = context.cast(builder, value, source, target.dtype)
        first = builder.insert_element(vector(None), number, _I32(0))
        return _pick(builder, first, [0] * target.count)
    from_float, to_float = (isinstance(each.dtype, types.Float) for each in (source, target))
    if to_float:
        return (builder.fpext if from_float else builder.sitofp)(value, vector)
    if from_float:
        name = f"llvm.rint.v{source.count}f{source.dtype.bitwidth}"
        to_integer = builder.fptosi if target.dtype.signed else builder.fptoui
        return to_integer(_call(builder, name, value.type, value), vector)
    return builder.sext(value, vector)


def _call(builder: Any, name: str, result: ir.Type, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _address(context: Any, builder: Any, array_type: Any, array: Any, indices: Any) -> Any:
    fields = context.make_array(array_type)(context, builder, array)
    indices = [*indices, *[cgutils.intp_t(0)] * (array_type.ndim - len(indices))]
    return cgutils.get_item_pointer(context, builder, array_type, fields, indices)


def _read(builder: Any, address: Any, count: int) -> Any:
    vector = ir.VectorType(address.type.pointee, count)
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


def _indices(given: Sequence[Any]) -> Any:
    return types.StarArgTuple.from_types([types.intp] * len(given))


def _arithmetic(name: str, builder: Any, left: Any, right: Any) -> Any:
    if isinstance(left.type.element, ir.IntType):
        return getattr(builder, name)(left, right)
    return getattr(builder, f"f{name}")(left, right, flags=["contract"])


def _extreme(comparison: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, left, right), left, right)


_OPERATIONS: dict[Any, Callable[[Any, Any, Any], Any]] = {
    operator.add: partial(_arithmetic, "add"),
    operator.sub: partial(_arithmetic, "sub"),
    operator.mul: partial(_arithmetic, "mul"),
    operator.truediv: partial(_arithmetic, "div"),
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
}


def _define(function: Any, operation: Callable[[Any, Any, Any], Any]) -> None:
    def typer(*operands: Any) -> Any:
        vectors = {each for each in operands if isinstance(each, _VectorType)}
        return vectors.pop() if len(vectors) == 1 else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = signature.return_type
        pairs = zip(values, signature.args, strict=True)
        return operation(builder, *(_converted(context, builder, *pair, result) for pair in pairs))

    type_callable(function)(lambda _: lambda left, right: typer(left, right))
    for operands in (_VectorType, types.Any), (types.Number, _VectorType):
        lower_builtin(function, *operands)(generate)


for _function, _operation in _OPERATIONS.items():
    _define(_function, _operation)


@intrinsic
def full(_: Any, number: Any) -> Any:
    """Broadcasts a number to every lane."""
    result = _VectorType(number)
    return result(number), lambda c, b, _, values: _converted(c, b, values[0], number, result)


@intrinsic
def astype(_: Any, vector: Any, dtype: Any) -> Any:
    """Casts the vector to a wider type, or rounds its floats to integers."""
    result = _VectorType(dtype.instance_type, vector.count)
    return result(vector, dtype), lambda c, b, _, v: _converted(c, b, v[0], vector, result)


def _loader(count: int) -> Any:
    def load(_: Any, array: Any, *indices: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            place = values[0], cgutils.unpack_tuple(builder, values[1])
            return _read(builder, _address(context, builder, array, *place), count)

        return _VectorType(array.dtype, count)(array, _indices(indices)), generate

    return intrinsic(load)


load, load_panel = _loader(LANES), _loader(PANEL)


@intrinsic
def load_only(_: Any, count: Any, rest: Any, array: Any, *indices: Any) -> Any:
    """Works like `load`, but lanes from `count` on are not read, and get the number `rest`."""
    result = _VectorType(array.dtype)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        place = values[2], cgutils.unpack_tuple(builder, values[3])
        counts = _converted(context, builder, values[0], types.intp, _VectorType(types.int32))
        wanted = builder.icmp_signed("<", counts.type(list(range(LANES))), counts)
        others = _converted(context, builder, values[1], rest, result)
        address = builder.bitcast(
            _address(context, builder, array, *place), others.type.as_pointer()
        )
        name = f"llvm.masked.load.v{LANES}f{array.dtype.bitwidth}.p0"
        return _call(builder, name, others.type, address, _I32(1), wanted, others)

    return result(types.intp, rest, array, _indices(indices)), generate


@intrinsic
def store(_: Any, vector: Any, array: Any, *indices: Any) -> Any:
    """Writes where `load` reads. Floats are rounded if the array holds integers."""
    stored = _VectorType(array.dtype, vector.count)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        place = values[1], cgutils.unpack_tuple(builder, values[2])
        address = _address(context, builder, array, *place)
        value = _converted(context, builder, values[0], vector, stored)
        builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)

    return types.void(vector, array, _indices(indices)), generate


@intrinsic
def prefetch(_: Any, array: Any, *indices: Any) -> Any:
    """Asks for memory that will soon be read, without waiting for it."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        place = values[0], cgutils.unpack_tuple(builder, values[1])
        address = builder.bitcast(_address(context, builder, array, *place), cgutils.voidptr_t)
        for_reading, level_2, as_data = _I32(0), _I32(2), _I32(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, level_2, as_data)

    return types.void(array, _indices(indices)), generate


def _reduction(function: Any, vector: _VectorType) -> Any:
    def generate(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        rest = values[0]
        while half := rest.type.count // 2:
            low, high = (_pick(builder, rest, range(i, i + half)) for i in (0, half))
            rest = _OPERATIONS[function](builder, low, high)
        return builder.extract_element(rest, _I32(0))

    return vector.dtype(vector), generate


@intrinsic
def sum_of(_: Any, vector: Any) -> Any:
    return _reduction(operator.add, vector)


@intrinsic
def max_of(_: Any, vector: Any) -> Any:
    return _reduction(max, vector)


@intrinsic
def lanes_above(_: Any, vector: Any, floor: Any) -> Any:
    """Returns a bit mask, whose bit i is set if vector[i] > floor."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        floors = _converted(context, builder, values[1], floor, vector)
        above = builder.fcmp_ordered(">", values[0], floors)
        return builder.zext(builder.bitcast(above, ir.IntType(LANES)), cgutils.intp_t)

    return types.intp(vector, floor), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


def _widened_product(builder: Any, left: Any, right: Any) -> Any:
    wide = ir.VectorType(_I32, left.type.count)
    return builder.mul(builder.sext(left, wide), builder.sext(right, wide))


def _add_int16_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    halves = range(0, weights.type.count, 2), range(1, weights.type.count, 2)
    if _IS_ARM:  # NEON's multiply-add widens lane by lane, and x86's adds neighbouring lanes.
        pairs = ([_pick(builder, each, half) for each in (inputs, weights)] for half in halves)
        return builder.add(sums, builder.add(*(_widened_product(builder, *each) for each in pairs)))
    products = _widened_product(builder, inputs, weights)
    return builder.add(sums, builder.add(*(_pick(builder, products, half) for half in halves)))


def _add_int8_products(builder: Any, *operands: Any) -> Any:
    """Uses the VNNI instruction on one register at a time, and joins the results."""
    lanes, parts = vnni_bits() // 32, []
    words = [builder.bitcast(each, operands[0].type) for each in operands]
    for first in range(0, PANEL, lanes):
        registers = [_pick(builder, each, range(first, first + lanes)) for each in words]
        name = f"llvm.x86.avx512.vpdpbusd.{32 * lanes}"
        parts.append(_call(builder, name, registers[0].type, *registers))
    while len(parts) > 1:
        order = ir.VectorType(_I32, lanes := 2 * lanes)(list(range(lanes)))
        parts = [builder.shuffle_vector(*parts[i : i + 2], order) for i in range(0, len(parts), 2)]
    return parts[0]


@intrinsic
def add_products(_: Any, sums: Any, inputs: Any, row: Any, matrix: Any, panel: Any, k: Any) -> Any:
    """Computes sums + matrix[panel, k] @ (the k-th four bytes of inputs[row]), in int32."""
    depth = 32 // matrix.dtype.bitwidth

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        column = builder.mul(values[5], cgutils.intp_t(depth))
        address = _address(context, builder, inputs, values[1], [values[2], column])
        word = _read(builder, builder.bitcast(address, _I32.as_pointer()), 1)
        address = _address(context, builder, matrix, values[3], values[4:])
        weights = _read(builder, address, depth * PANEL)
        repeated = builder.bitcast(_pick(builder, word, [0] * PANEL), weights.type)
        add = _add_int8_products if depth == 4 else _add_int16_products
        return add(builder, values[0], repeated, weights)

    return sums(sums, inputs, types.intp, matrix, types.intp, types.intp), generate
