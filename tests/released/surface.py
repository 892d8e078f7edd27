"""Records the `copydesk` package's public names and signatures: python -m tests.released.surface NAME

Run it on the release's own code, and keep the files of earlier releases.
"""

import dataclasses
import inspect
import json
import pkgutil
import sys
from ast import AnnAssign, Assign, Name, parse, walk
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

import copydesk

HERE = Path(__file__).parent


def parameters(thing):
    """Each as its kind, its name and whether it has a default. None for what cannot be called."""
    if inspect.isclass(thing) and issubclass(thing, BaseModel):
        return [
            f"KEYWORD_ONLY {name}{'' if f.is_required() else '='}" for name, f in thing.model_fields.items()
        ]
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    return [f"{each.kind.name} {each.name}{'' if each.default is each.empty else '='}" for each in found]


def _constants(module):
    assigned = [
        each for each in parse(inspect.getsource(module)).body if isinstance(each, Assign | AnnAssign)
    ]
    targets = [t for each in assigned for t in (each.targets if isinstance(each, Assign) else [each.target])]
    return {each.id for target in targets for each in walk(target) if isinstance(each, Name)}


def _names(module):
    own = {name for name, each in vars(module).items() if getattr(each, "__module__", "") == module.__name__}
    constants = _constants(module) if Path(module.__file__).stat().st_size else set()
    for name in sorted(own | constants | set(vars(module).get("__all__", ()))):
        if name.startswith("_") or not name.isidentifier() or name == "log":
            continue
        thing = getattr(module, name)
        yield name, None if name in constants else parameters(thing)
        if inspect.isclass(thing) and name in own:
            fields = (
                [each.name for each in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
            )
            for member in sorted(vars(thing).keys() - set(fields)):
                if not member.startswith(("_", "model_")):
                    value = getattr(thing, member)
                    yield f"{name}.{member}", parameters(value) if inspect.isroutine(value) else None


def record(name):
    modules = [each.name for each in pkgutil.walk_packages(copydesk.__path__, "copydesk.")]
    lines = [
        json.dumps([module, key, signature and ", ".join(signature)])
        for module in modules
        for key, signature in _names(import_module(module))
    ]
    (HERE / f"{name}.jsonl").write_text("".join(f"{each}\n" for each in lines))


if __name__ == "__main__":
    record(sys.argv[1])
