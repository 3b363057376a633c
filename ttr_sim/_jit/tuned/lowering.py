"""From a kernel's bytecode to LLVM code, by only the passes that kernels need.

Numba writes dozens of instructions for `game.hand[seat, kind]`, which LLVM must then read and remove, and it
keeps a test for a negative index. Here that takes a handful.
"""

from typing import Any

from numba import types
from numba.core import cgutils, compiler, ir, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass
from numba.cpython.builtins import do_minmax

from ttr_sim._jit.tuned.inference import comparison_of


class _Lower(lowering.Lower):
    def init(self) -> None:
        super().init()
        self._field_names: dict[
            int, str
        ] = {}  # the record's field that an array is, by the id of its LLVM value

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        if expression.op == "getattr" and isinstance(
            record := self.typeof(expression.value.name), types.Record
        ):
            field = record.typeof(expression.attr)
            address, name = self._locate_field(expression.value, expression.attr)
            shape = [cgutils.intp_t(size) for size in getattr(field, "shape", ())]
            return self.context.cast(self.builder, self._read(field, address, shape, name), field, kind)
        return super().lower_expr(kind, expression)

    def lower_call(self, kind: Any, call: Any) -> Any:
        signature = self.fndesc.calltypes[call]
        if comparison := comparison_of(self.typeof(call.func.name), signature.args):
            values = [self._cast_var(*pair) for pair in zip(call.args, signature.args, strict=True)]
            extreme = do_minmax(self.context, self.builder, signature.args, values, comparison)
            return self.context.cast(self.builder, extreme, signature.return_type, kind)
        return super().lower_call(kind, call)

    def lower_inst(self, statement: Any) -> Any:
        if isinstance(statement, ir.SetAttr):
            field = self.typeof(statement.target.name).typeof(statement.attr)
            return self._write(field, statement.value, *self._locate_field(statement.target, statement.attr))
        return super().lower_inst(statement)

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if not isinstance(signature.args[0], types.Array):
            return super().lower_getitem(kind, expression, array, index, signature)
        item = self._read(signature.return_type, *self._locate_item(array, index))
        return self.context.cast(self.builder, item, signature.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        address, _, name = self._locate_item(array, index)
        self._write(signature.args[0].dtype, value, address, name)

    def _locate_field(self, variable: Any, name: str) -> tuple[Any, str | None]:
        record = self.typeof(variable.name)
        field = record.typeof(name)
        item = self.context.get_data_type(field.dtype if isinstance(field, types.Array) else field)
        address = cgutils.get_record_member(
            self.builder, self.loadvar(variable.name), record.offset(name), item
        )
        overlaps = len({each.offset for each in record.fields.values()}) < len(record.fields)
        return address, None if overlaps else name

    def _locate_item(self, array: Any, index: Any) -> tuple[Any, list[Any], str | None]:
        """Find where an item or a row is, its shape, and its field if that is known.

        A kernel's arrays are contiguous.
        """
        builder, kind, parts = self.builder, self.typeof(array.name), self.typeof(index.name)
        model = self.context.data_model_manager[kind]
        value = self.loadvar(array.name)
        shape = cgutils.unpack_tuple(builder, model.get(builder, value, "shape"))
        if isinstance(parts, types.BaseTuple):
            places = cgutils.unpack_tuple(
                builder, self._cast_var(index, types.UniTuple(types.intp, len(parts)))
            )
        else:
            places = [self._cast_var(index, types.intp)]
        if self.context.enable_boundscheck:
            for place, size in zip(places, shape, strict=False):
                cgutils.do_boundscheck(self.context, builder, place, size)
        offset = places[0]
        for axis in range(1, kind.ndim):
            offset = builder.mul(offset, shape[axis])
            offset = builder.add(offset, places[axis]) if axis < len(places) else offset
        address = builder.gep(model.get(builder, value, "data"), [offset], inbounds=True)
        return address, shape[len(places) :], self._field_names.get(id(value))

    def _read(self, kind: Any, address: Any, shape: list[Any], field: str | None) -> Any:
        builder, model = self.builder, self.context.data_model_manager[kind]
        if isinstance(kind, types.Record):
            return address
        if not shape:
            return model.from_data(builder, self._tagged(builder.load(address), address, field))
        strides = [cgutils.intp_t(self.context.get_abi_sizeof(address.type.pointee))]
        for size in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], size))
        array = model.set(builder, model.get_value_type()(None), address, "data")
        array = model.set(builder, array, cgutils.pack_array(builder, shape), "shape")
        array = model.set(builder, array, cgutils.pack_array(builder, strides), "strides")
        if field:
            self._field_names[id(array)] = field
        return array

    def _write(self, kind: Any, variable: Any, address: Any, field: str | None) -> None:
        value = self.context.data_model_manager[kind].as_data(self.builder, self._cast_var(variable, kind))
        self._tagged(self.builder.store(value, address), address, field)

    def _tagged(self, access: Any, address: Any, field: str | None) -> Any:
        """Tell LLVM that numbers of other sizes, and those in other fields, are not affected."""
        node = self.module.add_metadata(["ttr-sim"])
        for name in filter(None, [str(address.type.pointee), field]):
            node = self.module.add_metadata([name, node, cgutils.intp_t(0)])
        access.set_metadata("tbaa", self.module.add_metadata([node, node, cgutils.intp_t(0)]))
        return access


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):
    _name = "ttr_sim_lowering"
    lowering_class = _Lower


class _Passes(PassManager):
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        """Run a pass without Numba's log of it, for which every record's layout is written out."""
        step.run_pass(state)


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = _Passes("kernel")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(step)
        passes.finalize()
        return [passes]
