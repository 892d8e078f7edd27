"""Where a run's files came from. A request names no path, so only this machine can remember that."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from copydesk.client import Client
from copydesk.contracts.base import Contract
from copydesk.contracts.request import SourceRef
from copydesk.readers.folders import files_in
from copydesk.runs.added_sources import sources_given
from copydesk.runs.state import RunState
from copydesk.usecases.refresh import as_copy_of, label_replaced_by, labelled, unused_label
from copydesk_cli.inputs.requests import LocalSource, find_sources, local_file

_GONE = "it is no longer where it was"
_HOW_TO_CHOOSE = "Say which, with --replace NAME=PATH."


class Origin(Contract):
    path: Path
    """A file or a folder, as it was given."""
    names: tuple[str, ...]
    """The labels of the run's sources that were read from it."""
    prefix: str = ""
    run_started_at: datetime | None = None
    """Tells this run from a deleted one that had its id."""
    uploads: tuple[str, ...] = ()
    """The hashes of those sources, which tell them from namesakes whose adding was cancelled."""


_ORIGINS = TypeAdapter(list[Origin])


def _file(data_dir: Path, run_id: str) -> Path:
    return data_dir / "origins" / f"{run_id}.json"


def forget(data_dir: Path, run_id: str) -> None:
    _file(data_dir, run_id).unlink(missing_ok=True)


def recall(data_dir: Path, state: RunState) -> list[Origin]:
    """The paths from which this very run's sources were read."""
    file, sources = _file(data_dir, state.run_id), labelled(sources_given(state))
    if not file.exists():
        return []
    origins, taken = [], set[str]()
    for origin in _ORIGINS.validate_json(file.read_bytes()):
        if origin.run_started_at is None and file.stat().st_mtime >= state.started_at.timestamp():
            # An older release noted plain names, in the order of the sources.
            names = [unused_label(name, taken) for name in origin.names]
            taken |= set(names)
            names = [name for name in names if name in sources]
        elif origin.run_started_at == state.started_at:
            noted = zip(origin.names, origin.uploads, strict=True)
            names = [
                name for name, upload in noted if name in sources and (sources[name].upload or "") == upload
            ]
        else:
            continue
        if names:
            origins.append(origin.model_copy(update={"names": tuple(names)}))
    return origins


async def remember(
    data_dir: Path, client: Client, run_id: str, sources: Sequence[LocalSource], sent: Sequence[SourceRef]
) -> None:
    """Note the paths of the sources that a run has just taken. `sent` ends with their uploads."""
    state = await client.state(run_id)
    given = labelled(sources_given(state))
    # With an id that was in use, the run is someone else's and never took these.
    if not any(source.root for source in sources) or [*given.values()][-len(sent) :] != [*sent]:
        return
    origins = {origin.path: origin for origin in recall(data_dir, state)}
    names = {path: [*origin.names] for path, origin in origins.items()}
    for source, label in zip(sources, [*given][-len(sources) :], strict=True):
        # A path that is not valid text cannot be written down; its files are then simply not read again.
        if source.root and str(source.root).isprintable():
            origins.setdefault(source.root, Origin(path=source.root, names=(), prefix=source.prefix))
            names.setdefault(source.root, []).append(label)
    stamped = [
        origin.model_copy(
            update={
                "names": tuple(names[origin.path]),
                "run_started_at": state.started_at,
                "uploads": tuple(given[name].upload or "" for name in names[origin.path]),
            }
        )
        for origin in origins.values()
    ]
    _file(data_dir, run_id).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    _file(data_dir, run_id).write_bytes(_ORIGINS.dump_json(stamped))


def sources_now(
    earlier: Sequence[SourceRef], origins: Sequence[Origin], given: Sequence[str], replacements: Sequence[str]
) -> list[LocalSource]:
    """List an earlier run's sources as they are on disk now, plus the `given` ones. Raises `ValueError`.

    A given file replaces the one of its name, and a folder the earlier folder with which it shares a name.
    """
    known = labelled(earlier)
    copies: dict[str, LocalSource] = {}
    added: list[LocalSource] = []
    to_read, gone = {origin.path: origin for origin in origins}, dict[str, Origin]()
    for argument in given:
        first = find_sources([argument])[0]
        if first.root in to_read or first.ref in earlier:
            continue
        if first.root and first.root.is_dir():
            moved = _moved_to(first.root, known, [*to_read.values()])
            to_read = {
                path: origin for path, origin in to_read.items() if not {*origin.names} & {*moved.names}
            }
            to_read[moved.path] = moved
        elif label := label_replaced_by(first.ref.url or first.ref.name or "", known, _HOW_TO_CHOOSE):
            if label in copies:
                raise ValueError(f"There are two new copies of {label}. Give one.")
            copies[label] = first
        else:
            added.append(first)
    copies |= dict(_replacement(text, known) for text in replacements)
    for origin in to_read.values():
        labels: dict[str | None, list[str]] = {}
        for label in origin.names:
            labels.setdefault(known[label].name if origin.path.is_dir() else None, []).append(label)
        for source in _read(origin.path, origin.prefix):
            if own := labels.get(source.ref.name if origin.path.is_dir() else None):
                copies |= {label: source for label in own if label not in copies}
            else:
                added.append(source)
        gone |= dict.fromkeys(origin.names, origin)
    now = []
    for label, old in known.items():
        if label in copies:
            now.append(copies[label]._replace(ref=as_copy_of(old, copies[label].ref)))
        elif label not in gone:
            now.append(LocalSource(old))
        elif not old.unreadable:
            now.append(
                LocalSource(
                    SourceRef(name=old.name, unreadable=_GONE), None, gone[label].path, gone[label].prefix
                )
            )
    return [*now, *added]


def _moved_to(folder: Path, known: Mapping[str, SourceRef], origins: Sequence[Origin]) -> Origin:
    """Treat a folder as the new place of the earlier folder with which it shares the most names."""
    inside = {path.relative_to(folder).as_posix() for path in files_in(folder)}
    # Where this machine knows no paths, any of the files may have come from it.
    files = tuple(label for label, source in known.items() if source.name)

    def shared(origin: Origin) -> list[str]:
        return [
            label for label in origin.names if str(known[label].name).removeprefix(origin.prefix) in inside
        ]

    candidates = [origin for origin in origins or [Origin(path=folder, names=files)] if shared(origin)]
    # Single files go together, each under its own name.
    folders = [origin for origin in candidates if origin.prefix]
    if plain := tuple(name for origin in candidates if not origin.prefix for name in origin.names):
        folders.append(Origin(path=folder, names=plain))
    most = max((len(shared(origin)) for origin in folders), default=0)
    best = [origin for origin in folders if len(shared(origin)) == most]
    best = [origin for origin in best if origin.prefix == f"{folder.resolve().name}/"] or best
    if len(best) > 1:
        names = " or ".join(shared(origin)[0] for origin in best[:5])
        raise ValueError(f"{folder.name} could replace {names}. {_HOW_TO_CHOOSE}")
    for origin in best:
        own = {label: known[label] for label in origin.names}
        for name in {str(known[label].name) for label in shared(origin)}:
            label_replaced_by(name, own, _HOW_TO_CHOOSE)
    return best[0].model_copy(update={"path": folder}) if best else Origin(path=folder, names=())


def _replacement(text: str, known: Mapping[str, SourceRef]) -> tuple[str, LocalSource]:
    """Read `NAME=PATH`. Either may contain `=`."""
    label = max((label for label in known if text.startswith(f"{label}=")), key=len, default=None)
    if label is None:
        names = ", ".join([label for label, source in known.items() if source.name][:10])
        raise ValueError(
            f"--replace {text}: write NAME=PATH, where NAME is one of the report's files: {names}."
        )
    path = Path(text[len(label) + 1 :]).expanduser()
    if not path.is_file():
        raise ValueError(f"--replace {text}: there is no file {path}.")
    return label, local_file(path, path.name, named=True)._replace(root=path.absolute())


def _read(root: Path, prefix: str) -> list[LocalSource]:
    if root.is_dir():
        named = [(path, prefix + path.relative_to(root).as_posix()) for path in files_in(root)]
    else:
        named = [(root, root.name)] if root.exists() else []
    return [
        local_file(path, name, named=path == root)._replace(root=root, prefix=prefix) for path, name in named
    ]
