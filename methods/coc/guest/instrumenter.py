"""Rewrite a program so that Python still runs all of it, but the interpreter sees each step end.

    x = f(y)        with __coc__.steps[0]:        A step that fails is simulated as its block is left,
                        x = f(y)                  and the exception is swallowed.

    if g(x):        with __coc__.steps[1]:        An expression is moved ahead of its statement.
        ...             __coc__.hold(g(x))        If it fails, the model's value is held in its place.
                    if __coc__.held():
                        ...

No variable is added and no code changes scope, so closures, generators and `global` work as they always do.
"""

import ast
from collections.abc import Sequence

from .parser import RUNTIME, Program, unparsable_text
from .sites import Site, assignment_targets, declared_type, names_bound, names_mutated, names_read, suspends


def instrument(program: Program) -> tuple[ast.Module, list[Site]]:
    """Changes `program.tree` in place."""
    rewriter = _Rewriter(program)
    program.tree.body = rewriter.block(program.tree.body, ())
    return ast.fix_missing_locations(program.tree), rewriter.sites


class _Rewriter:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.sites: list[Site] = []

    def block(self, body: list[ast.stmt], within: tuple[int, ...]) -> list[ast.stmt]:
        return [ast.copy_location(new, old) for old in body for new in self.statement(old, within)]

    def statement(self, node: ast.stmt, within: tuple[int, ...]) -> Sequence[ast.stmt]:
        match node:
            case ast.Global() | ast.Nonlocal() | ast.ImportFrom("__future__") | ast.Expr(ast.Constant()):
                return [node]
            case ast.If():
                return self.branch(node, within)
            case ast.While():
                return self.while_loop(node, within)
            case ast.For():
                return self.for_loop(node, within)
            case ast.Match():
                return self.match(node, within)
            case ast.Try() | ast.TryStar() | ast.With() | ast.AsyncWith() | ast.AsyncFor():
                for part in [node, *getattr(node, "handlers", ())]:
                    self.blocks(part, within)
                return [node]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                source = self.definition(node)
                return [_step(self.add(Site(node.lineno, source, asked=source, within=within)), node)]
            case ast.Return(ast.expr() as value):
                site = self.expression(value, self.text(node), "return_value", within)
                node.value = _call("held")
                return [_hold(site, value), node]
            case ast.Expr(ast.Yield(ast.expr() as value) as yielding):
                site = self.expression(value, self.text(node), "yielded_value", within)
                yielding.value = _call("held")
                return [_hold(site, value), node]
            case ast.Assign([ast.Attribute()], value):
                site = self.expression(value, self.text(node), "value", within)
                node.value = _call("held")
                return [_hold(site, value), node]
        source = self.text(node)
        site = Site(
            node.lineno,
            source,
            asked="" if isinstance(node, ast.Raise) or suspends(node) else source,
            targets=assignment_targets(node),
            reads=names_read(node),
            binds=names_bound(node),
            mutates=names_mutated(node),
            within=within,
        )
        return [_step(self.add(site), node)]

    def branch(self, node: ast.If, within: tuple[int, ...]) -> list[ast.stmt]:
        keyword = "elif" if self.program.lines[node.lineno - 1].lstrip().startswith("elif") else "if"
        check = self.condition(keyword, node, within)
        node.test = _call("held")
        return [check, node]

    def while_loop(self, node: ast.While, within: tuple[int, ...]) -> list[ast.stmt]:
        # Leaving through the header, rather than by `break`, keeps the meaning of the loop's `else`.
        check = self.condition("while", node, within)
        node.test = _call("looping")
        node.body[:0] = [check, ast.If(_call("loop_ends"), [ast.Continue()], [])]
        return [node]

    def condition(self, keyword: str, node: ast.If | ast.While, within: tuple[int, ...]) -> ast.stmt:
        site = self.expression(node.test, f"{keyword} {self.text(node.test)}:", "condition", within)
        site.targets["condition"] = "bool"
        self.govern(site, node)
        return _hold(site, ast.IfExp(node.test, ast.Constant(True), ast.Constant(False)))

    def for_loop(self, node: ast.For, within: tuple[int, ...]) -> list[ast.stmt]:
        source = f"for {self.text(node.target)} in {self.text(node.iter)}:"
        site = self.expression(node.iter, source, "iterable", within)
        site.targets["iterable"] = site.targets["iterable"] or "Iterable"
        turn = self.add(Site(node.lineno, source, binds=names_bound(node.target), within=(*within, site.number)))
        self.govern(site, node)
        start = _hold(site, node.iter)
        node.iter = _call("iterate", ast.Constant(site.number))
        node.body.insert(0, _step(turn, ast.Pass()))
        return [start, node]

    def match(self, node: ast.Match, within: tuple[int, ...]) -> list[ast.stmt]:
        site = self.expression(node.subject, f"match {self.text(node.subject)}:", "subject", within)
        for case in node.cases:
            self.govern(site, case)
        start = _hold(site, node.subject)
        node.subject = _call("held")
        return [start, node]

    def definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> str:
        """Instrument the functions in `node`, and return its header."""
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                    self.definition(member)
            return f"class {node.name}:"
        source = f"def {node.name}({ast.unparse(node.args)}):"
        # Python itself catches exceptions of special methods, as when `__getitem__` ends a loop.
        if node.name == "__init__" or not node.name.endswith("__"):
            parameters = tuple(part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg))
            entry = self.add(Site(node.lineno, source, binds=parameters))
            after_docstring = int(ast.get_docstring(node) is not None)
            node.body = self.block(node.body, ())
            node.body.insert(after_docstring, ast.Expr(_call("enter", ast.Constant(entry.number))))
        return source

    def expression(self, value: ast.expr, source: str, result: str, within: tuple[int, ...]) -> Site:
        """The model is shown an expression as an assignment, the one form that every exemplar teaches."""
        site = Site(
            value.lineno,
            source,
            asked="" if suspends(value) else f"{result} = {self.text(value)}",
            result=result,
            targets={result: declared_type(value)},
            reads=names_read(value),
            binds=names_bound(value),
            within=within,
        )
        return self.add(site)

    def govern(self, header: Site, node: ast.AST) -> None:
        first = len(self.sites)
        self.blocks(node, (*header.within, header.number))
        below = (site for site in self.sites[first:] if header.number in site.within)
        header.governs += tuple({name: None for site in below for name in site.binds + site.mutates})

    def blocks(self, node: ast.AST, within: tuple[int, ...]) -> None:
        for name in ("body", "orelse", "finalbody"):
            if hasattr(node, name):
                setattr(node, name, self.block(getattr(node, name), within))

    def add(self, site: Site) -> Site:
        site.number = len(self.sites)
        self.sites.append(site)
        return site

    def text(self, node: ast.stmt | ast.expr) -> str:
        """As the model wrote it, on one line."""
        if isinstance(node, ast.stmt) and node.lineno in self.program.unparsable:
            return self.program.unparsable[node.lineno]
        if (written := unparsable_text(node)) is not None:
            return written
        if node.lineno != node.end_lineno:
            return ast.unparse(node)
        return self.program.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()


def _runtime(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load())


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_runtime(name), list(arguments), [])


def _step(site: Site, node: ast.stmt) -> ast.stmt:
    return ast.With([ast.withitem(ast.Subscript(_runtime("steps"), ast.Constant(site.number), ast.Load()))], [node])


def _hold(site: Site, value: ast.expr) -> ast.stmt:
    return _step(site, ast.Expr(_call("hold", value)))
