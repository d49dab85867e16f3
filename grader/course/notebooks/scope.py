"""What the names in a notebook's tests stand for: a library, Python's own, or something of the student's."""

import ast
import builtins
import importlib
import re
from collections import Counter
from collections.abc import Iterable

from grader.sandbox.child.usage import bound_by

_PURE_LIBRARIES = ("numpy", "math", "cmath", "pandas", "pytest.approx")
_PURE_BUILTINS = frozenset({
    "abs", "all", "any", "bool", "chr", "complex", "dict", "divmod", "enumerate", "float", "frozenset", "int", "len",
    "list", "map", "max", "min", "ord", "pow", "range", "repr", "reversed", "round", "set", "slice", "sorted", "str",
    "sum", "tuple", "zip",
})  # fmt: skip
# With these a value may differ from one run or one folder to the next.
_IMPURE = re.compile(
    r"random|sample|empty.*|now|today|load.*|read_.*|to_(?!numpy|list).*|.*file|genfromtxt|save.*"
)


class MasterScope:
    def __init__(self, statements: Iterable[ast.stmt]) -> None:
        """From all the top-level statements of a solved notebook, with its tests."""
        self._imports: dict[str, str] = {}
        self._own: set[str] = set()
        self.mentions: Counter[str] = Counter()
        """How often each name is read."""
        for statement in statements:
            imports = {name: full for node in ast.walk(statement) for name, full in _imported_by(node)}
            self._own |= bound_by(statement) - imports.keys()
            self._own |= {
                name for name, full in imports.items() if self._imports.setdefault(name, full) != full
            }
            self.mentions.update(names_read(statement))

    def full_name(self, node: ast.expr) -> str:
        """As in `numpy.isclose` or `len`. Empty for what is the student's."""
        match node:
            case ast.Name(name) if name not in self._own:
                return self._imports.get(name) or (name if hasattr(builtins, name) else "")
            case ast.Attribute(owner, attribute) if full := self.full_name(owner):
                return f"{full}.{attribute}"
        return ""

    def is_constant(self, node: ast.expr) -> bool:
        """Whether it has the same value in the judge as among the student's names."""
        nodes = list(ast.walk(node))
        local = {one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
        if any(isinstance(one, (ast.Lambda, ast.NamedExpr, ast.Await, ast.Yield)) for one in nodes):
            return False
        if any(isinstance(one, ast.Attribute) and _IMPURE.fullmatch(one.attr) for one in nodes):
            return False
        owners = {one.value for one in nodes if isinstance(one, ast.Attribute) and self.full_name(one)}
        named = (one for one in nodes if isinstance(one, (ast.Name, ast.Attribute)) and one not in owners)
        return all(
            _is_pure(full) if (full := self.full_name(one)) else getattr(one, "id", None) in {None, *local}
            for one in named
        )

    def imports_in(self, code: str) -> dict[str, str]:
        """The full name of each library's name in this expression."""
        return {name: self._imports[name] for name in names_read(ast.parse(code)) if name in self._imports}


def names_read(node: ast.AST) -> list[str]:
    return [one.id for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Load)]


def _is_pure(full: str) -> bool:
    is_known = full in _PURE_BUILTINS or any(f"{full}.".startswith(f"{one}.") for one in _PURE_LIBRARIES)
    return is_known and not any(map(_IMPURE.fullmatch, full.split(".")))


def _imported_by(node: ast.AST) -> Iterable[tuple[str, str]]:
    match node:
        case ast.Import(aliases):
            tops = ((alias, alias.name.partition(".")[0]) for alias in aliases)
            return [(alias.asname, alias.name) if alias.asname else (top, top) for alias, top in tops]
        case ast.ImportFrom("numpy" | "math" | "numpy.testing" as module, [ast.alias("*")]):
            names = vars(imported := importlib.import_module(module)).get("__all__", dir(imported))
            return [(name, f"{module}.{name}") for name in names]
        case ast.ImportFrom(str(module), aliases):
            return [(alias.asname or alias.name, f"{module}.{alias.name}") for alias in aliases]
    return []
