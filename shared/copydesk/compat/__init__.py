"""Keeps every name of an earlier release importable. `aliases.py` says where each has gone."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from operator import attrgetter
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from copydesk.compat.aliases import MEMBERS, MODULES, NAMES


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not (name in MODULES or name in NAMES or name in MEMBERS):
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(spec.loader)
        return spec


class _Loader(Loader):
    """Runs the module's own code, if it still has any, and adds its old names."""

    def __init__(self, own: Loader | None) -> None:
        self._own = own

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)

    def exec_module(self, module: ModuleType) -> None:
        if self._own:
            self._own.exec_module(module)
        successor, renamed = MODULES.get(module.__name__), NAMES.get(module.__name__, {})

        def old_name(name: str) -> Any:
            if name in renamed:
                return resolve_name(renamed[name])
            if successor and name == "__all__":
                return [*(each for each in vars(import_module(successor)) if each[0] != "_"), *renamed]
            # A module that has become a package must still import its own children.
            if (
                successor
                and name[:2] != "__"
                and not PathFinder.find_spec(name, getattr(module, "__path__", []))
            ):
                return getattr(import_module(successor), name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = old_name
        for old, new in MEMBERS.get(module.__name__, {}).items():
            owner, member = old.split(".")
            setattr(vars(module)[owner], member, _member(new))


def _member(new: str) -> property:
    if ":" in new:
        return property(lambda self: resolve_name(new).__get__(self, type(self)))
    path, _, name = new.rpartition(".")

    def assign(self: object, value: object) -> None:
        setattr(attrgetter(path)(self) if path else self, name, value)

    return property(attrgetter(new), assign)
