"""What a forked command finds done: its imports, and the contracts that are built on first use."""

import gc
import pkgutil
from importlib import import_module

import copydesk_cli
from copydesk.contracts.base import Contract


def _build(contract):
    for each in contract.__subclasses__():
        each.model_rebuild()
        _build(each)


_commands = [each.name for each in pkgutil.walk_packages(copydesk_cli.__path__, "copydesk_cli.")]
# Each fork runs the imports of the test runner's main script again.
for _name in ("pytest", "tests.forked", *_commands):
    import_module(_name)
_build(Contract)
gc.freeze()
