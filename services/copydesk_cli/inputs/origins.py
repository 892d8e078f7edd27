"""Where a run's files came from. A request names no path, so only this machine can remember that."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from copydesk.contracts.base import Contract
from copydesk.contracts.request import SourceRef
from copydesk.readers.folders import files_in
from copydesk_cli.inputs.requests import LocalSource, find_sources, local_file

_GONE = "it is no longer where it was"


class Origin(Contract):
    path: Path
    """A file or a folder, as it was given."""
    names: tuple[str, ...]
    prefix: str = ""


_ORIGINS = TypeAdapter(list[Origin])


def _file(data_dir: Path, run_id: str) -> Path:
    return data_dir / "origins" / f"{run_id}.json"


def recall(data_dir: Path, run_id: str) -> list[Origin]:
    file = _file(data_dir, run_id)
    return _ORIGINS.validate_json(file.read_bytes()) if file.exists() else []


def remember(data_dir: Path, run_id: str, sources: Sequence[LocalSource]) -> None:
    runs = [*(each.ref.run for each in sources if each.ref.run), run_id]
    origins = {each.path: each for run in runs for each in recall(data_dir, run)}
    for root in dict.fromkeys(each.root for each in sources if each.root):
        own = [each for each in sources if each.root == root]
        # A path that is not valid text cannot be written down; its files are then simply not read again.
        if str(root).isprintable():
            origins[root] = Origin(
                path=root, names=tuple(str(each.ref.name) for each in own), prefix=own[0].prefix
            )
    if origins:
        _file(data_dir, run_id).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        _file(data_dir, run_id).write_bytes(_ORIGINS.dump_json(list(origins.values())))


def sources_now(
    earlier: Sequence[SourceRef], origins: Sequence[Origin], given: Sequence[str]
) -> list[LocalSource]:
    """List an earlier run's sources as they are on disk now, plus the `given` ones.

    A given folder replaces the earlier folder with which it shares a file's name.
    """
    files = {str(each.name) for each in earlier if each.name}
    prefixes = {"", *(each.prefix for each in origins)}
    found: dict[str, LocalSource] = {}
    replaced: set[str] = set()
    for argument in given:
        own = find_sources([argument])
        root = own[0].root
        if root and root.is_dir():
            prefix = max(sorted(prefixes), key=lambda p: sum(f"{p}{each.ref.name}" in files for each in own))
            own = _read(root, prefix)
            if shared := {str(each.ref.name) for each in own} & files:
                same = [each.names for each in origins if shared & set(each.names)]
                replaced |= {name for names in same for name in names} if origins else files
        found |= {_name(each.ref): each for each in own}
    for origin in origins:
        if not replaced.issuperset(origin.names):
            found = {
                _name(each.ref): each for each in _read(origin.path, origin.prefix, origin.names[0])
            } | found
            replaced |= set(origin.names)
    kept = [
        LocalSource(SourceRef(name=each.name, unreadable=_GONE) if each.name in replaced else each)
        for each in earlier
        if _name(each) not in found and not (each.unreadable and each.name in replaced)
    ]
    said = {_name(each): each.details for each in earlier}
    again = (each._replace(ref=each.ref.model_copy(update=said.get(name))) for name, each in found.items())
    return [*kept, *again]


def _read(root: Path, prefix: str, name: str = "") -> list[LocalSource]:
    if root.is_dir():
        named = [(path, prefix + path.relative_to(root).as_posix()) for path in files_in(root)]
    else:
        named = [(root, name)] if root.exists() else []
    return [
        local_file(path, each, named=path == root)._replace(root=root, prefix=prefix) for path, each in named
    ]


def _name(ref: SourceRef) -> str:
    return ref.url or ref.name or f"{ref.collection} {ref.run} {ref.text}"
