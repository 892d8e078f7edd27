"""A program that was written against a release still finds its names, and can call them as it did."""

import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest

from tests.released.surface import parameters

RELEASES = sorted(Path(__file__).parent.glob("*.jsonl"))


def _accepts(now, before):
    """The old parameters keep their names, order and defaults, and a new one has a default."""
    bare = [each.rstrip("=") for each in now]
    positional = [each.rstrip("=") for each in before if each.startswith("POSITIONAL")]
    kept = all(each in now or f"{each}=" in now for each in before)
    added = [each for each in now if each.rstrip("=") not in [old.rstrip("=") for old in before]]
    optional = all(each.endswith("=") or each.startswith("VAR") for each in added)
    return kept and optional and bare[: len(positional)] == positional


def _broken(module, name, before):
    try:
        owner = thing = import_module(module)
        for part in name.split("."):
            owner, thing = thing, getattr(thing, part)
    except (ImportError, AttributeError) as error:
        return str(error)
    if before is None:
        return None
    if isinstance(thing, property):
        # A renamed method is reached through an instance.
        thing = inspect.unwrap(thing.fget(owner.__new__(owner)).__func__)
    now = parameters(thing)
    return None if _accepts(now, before.split(", ") if before else []) else f"now takes {now}"


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_imports_and_takes_its_old_arguments(release):
    names = [json.loads(line) for line in release.read_text().splitlines()]

    broken = {
        f"{module}:{name}": why for module, name, before in names if (why := _broken(module, name, before))
    }

    assert len(names) > 500 and broken == {}


def test_a_moved_name_is_the_very_same_object():
    from copydesk.readers.word import read as released

    from copydesk.readers import unreadable
    from copydesk.readers.office.word import read

    assert released is read and issubclass(unreadable.Unreadable, Exception)
