"""Machine instructions for kernels, which Numba has no name for.

Numba's cache does not notice a change here: delete the `.nbi` files after making one.
"""

import sys
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. The index may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(
            address_of(context, builder, array, *arguments), cgutils.voidptr_t
        )
        flags = [ir.Constant(ir.IntType(32), flag) for flag in (0, 3, 1)]  # Read, keep, data.
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *flags])

    return types.none(array, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """`array[index : index + 8]` as one little-endian number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = address_of(context, builder, array, *arguments)
        value = builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)
        return value if sys.byteorder == "little" else builder.bswap(value)

    return types.uint64(array, types.int64), emit


_FUSE = ["contract"]  # LLVM's flag that allows a fused multiply-add.


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def add_strip(
    _: Any,
    columns: Any,
    values: Any,
    start: Any,
    stop: Any,
    dense: Any,
    result: Any,
    row: Any,
    k: Any,
    width: Any,
) -> Any:
    """`result[row, k:k+width] += values[start:stop] @ dense[columns[start:stop], k:k+width]`.

    Written in LLVM's terms because only a vector type keeps the running total in registers.
    """
    lanes = ir.Constant(ir.VectorType(ir.IntType(32), width.literal_value), None)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        strip = ir.VectorType(context.get_data_type(signature.args[5].dtype), lanes.type.count)
        start, stop, row, k = (arguments[at] for at in (2, 3, 6, 7))
        columns, values, dense, result = (
            context.make_array(signature.args[at])(context, builder, arguments[at])
            for at in (0, 1, 4, 5)
        )

        def strip_of(matrix: Any, row: Any) -> Any:
            offset = builder.add(builder.mul(row, builder.extract_value(matrix.shape, 1)), k)
            return builder.bitcast(builder.gep(matrix.data, [offset]), strip.as_pointer())

        total = cgutils.alloca_once_value(builder, builder.load(strip_of(result, row), align=4))
        with cgutils.for_range(builder, stop, start) as loop:
            column = builder.zext(builder.load(builder.gep(columns.data, [loop.index])), k.type)
            value = builder.load(builder.gep(values.data, [loop.index]))
            single = builder.insert_element(strip(None), value, ir.IntType(32)(0))
            spread = builder.shuffle_vector(single, single, lanes)
            term = builder.fmul(spread, builder.load(strip_of(dense, column), align=4), flags=_FUSE)
            builder.store(builder.fadd(builder.load(total), term, flags=_FUSE), total)
        builder.store(builder.load(total), strip_of(result, row), align=4)

    index = types.int64
    return types.none(columns, values, index, index, dense, result, index, index, width), emit


def address_of(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """For an intrinsic: a pointer to an item of a contiguous array of that Numba type."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])
