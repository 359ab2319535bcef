"""Numba's compiler, less the work that kernels do not need, which a first run would wait for.

Numba optimises each function in full and gives it machine code and two wrappers, even if it is only
ever inlined, and then does all that again in each caller. Here a kernel and its helpers are
optimised once, together.
"""

from typing import Any

from numba.core import codegen, compiler, ir, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.types.misc import StringLiteral

# These serve closures, comprehensions, `with`, `literally` and array expressions.
_NEEDLESS = {
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.RewriteDynamicRaises,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
}


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """Compiles a function that Python calls."""

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = self._library(state.targetctx.codegen(), state.func_id.func_qualname)
        steps = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        steps.passes = [step for step in steps.passes if step[0] not in _NEEDLESS]
        steps.add_pass_after(_SkipReferenceCounts, typed_passes.IRLegalization)
        steps.finalize()
        return [steps]

    def _library(self, generator: Any, name: str) -> Any:
        library = _KernelLibrary(generator, name)
        library.enable_object_caching()
        return library


class HelperCompiler(KernelCompiler):
    """Compiles a function that a kernel calls, only as far as LLVM's intermediate code."""

    def _library(self, generator: Any, name: str) -> Any:
        self.state.flags.no_compile = self.state.flags.no_cpython_wrapper = True
        return _HelperLibrary(generator, name)


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # It only unpacks arguments, yet is often the larger part.
            for function in module.functions:
                if function.blocks:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if module.name != "wrapper" and not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@register_pass(mutates_CFG=False, analysis_only=True)
class _SkipReferenceCounts(AnalysisPass):  # type: ignore[misc]
    """A function that makes no array and returns none only borrows those of its caller."""

    _name = "skip_reference_counts"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        def is_counted(kind: Any) -> bool:
            return bool(state.targetctx.data_model_manager[kind].contains_nrt_meminfo())

        def may_allocate(node: Any, call: Any) -> bool:
            if not isinstance(node, ir.Expr) or node.op in ("getitem", "static_getitem"):
                return any(map(is_counted, call.args[1:]))  # An array as an index or a source.
            is_loop = node.op == "iternext" or isinstance(call.return_type, types.IteratorType)
            return is_counted(call.return_type) and not is_loop

        def is_container(kind: Any) -> bool:
            # CALL_KW passes its keyword names as a constant tuple, which owns no memory.
            is_names = isinstance(getattr(kind, "dtype", None), StringLiteral)
            return isinstance(kind, types.Container) and not is_names

        calls = [(node, call) for node, call in state.calltypes.items() if call is not None]
        has_list = any(map(is_container, state.typemap.values()))
        if not (is_counted(state.return_type) or has_list or any(may_allocate(*c) for c in calls)):
            state.targetctx = state.targetctx.subtarget(enable_nrt=False)
        return False
