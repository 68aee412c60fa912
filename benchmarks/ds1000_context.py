"""What may be cut from a DS-1000 problem's test code without giving its answer away."""

import ast
import re

from harness.replies import parse_or_raise

# Each distinct choice costs a warm process, so problems share a few. The first pattern that matches decides.
_DATA = ("numpy", "pandas")
_PRELOADS = {
    "tensorflow": (*_DATA, "tensorflow"),
    "torch": (*_DATA, "torch", "torch.distributed.tensor"),  # torch.testing imports the second on first use
    "matplotlib|seaborn": (*_DATA, "matplotlib.pyplot", "matplotlib.backends.backend_agg", "PIL.Image", "seaborn"),
    "scipy|sklearn": (
        *_DATA,
        *(f"scipy.{name}" for name in ("integrate", "interpolate", "ndimage", "optimize", "spatial", "stats")),
        *(f"sklearn.{name}" for name in ("cluster", "datasets", "ensemble", "feature_extraction.text", "pipeline")),
    ),
}


def heavy_modules(code_context: str) -> tuple[str, ...]:
    for libraries, modules in _PRELOADS.items():
        if re.search(rf"^(?:import|from) (?:{libraries})\b", code_context, re.MULTILINE):
            return (*modules, "numpy.testing")
    return (*_DATA, "numpy.testing")


def setup_source(code_context: str) -> str:
    """Builds the first test's input and holds `[insert]`. It has no part of the reference or the checks."""
    imports: list[ast.stmt] = []
    files: list[ast.stmt] = []
    inputs: list[ast.stmt] = []
    template = ""
    for node in parse_or_raise(code_context).body:
        match node:
            case ast.Import() | ast.ImportFrom():
                imports.append(node)
            case ast.Assign([ast.Name("exec_context")], ast.Constant(str(text))):
                template = text
            case ast.FunctionDef("generate_test_case"):
                for inner in node.body:
                    if isinstance(inner, ast.FunctionDef) and inner.name == "define_test_input":
                        inputs = [_first_test_only(inner), *ast.parse("return define_test_input(1)").body]
            case ast.FunctionDef("test_execution"):
                files = [inner for inner in node.body if _writes_input_file(inner)]
    if not inputs and not files:
        return template
    # In a function, so that the snippet finds only the names that it would find when scored.
    prepare = ast.parse("def _prepare(): pass\ntest_input = _prepare()")
    assert isinstance(prepare.body[0], ast.FunctionDef)
    prepare.body[0].body = [*imports, *files, *inputs]
    return f"{ast.unparse(prepare)}\n{template}"


def _first_test_only(function: ast.FunctionDef) -> ast.FunctionDef:
    """Without the branches that build the other tests' inputs."""

    class Chooser(ast.NodeTransformer):
        def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
            self.generic_visit(node)
            match node.test:
                case ast.Compare(ast.Name("test_case_id"), [ast.Eq()], [ast.Constant(number)]):
                    return node.body if number == 1 else node.orelse
            return node

    Chooser().visit(function)
    return function


def _writes_input_file(statement: ast.stmt) -> bool:
    match statement:
        case ast.With() | ast.Assign(value=ast.Constant(str())):
            return True
    return False
