"""Finding, reading and validating definition files."""

from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import yaml

from copydesk.contracts.base import explain
from copydesk.contracts.pipeline import MAX_PARTS, Domain, Pipeline
from copydesk.contracts.request import ResearchRequest
from copydesk.pipelines.engines import abilities_of
from copydesk.pipelines.questions import subjects_of

T = TypeVar("T", Pipeline, Domain)

AUDIT = "audit"
_BUILT_IN = Path(__file__).parent / "builtin"
_SUFFIXES = (".yaml", ".yml", ".json")


class Definitions:
    """The built-in pipelines and domains, and the user's, which replace them by name. Raises `ValueError`."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder is not None and not folder.is_dir():
            raise ValueError(f"COPYDESK_PIPELINES_DIR is {folder}, which is not a folder.")
        self._folders = [_BUILT_IN, *([folder] if folder else [])]

    @property
    def pipeline_files(self) -> dict[str, Path]:
        return _files(self._folders)

    @property
    def domain_files(self) -> dict[str, Path]:
        return _files([folder / "domains" for folder in self._folders])

    def pipeline(self, name: str) -> Pipeline:
        return self.read_pipeline(_find("pipeline", name, self.pipeline_files))

    def domain(self, name: str) -> Domain:
        return self.read_domain(_find("checker domain", name, self.domain_files))

    def read_pipeline(self, path: Path) -> Pipeline:
        pipeline = _validated(Pipeline, path, self._extended(path, ()))
        if unknown := sorted(pipeline.all_domains - set(self.domain_files)):
            raise ValueError(f"{path.name}: domains: {unknown[0]} has no file in the folder domains")
        return pipeline

    def read_domain(self, path: Path) -> Domain:
        return _validated(Domain, path, _fields(path))

    def for_request(
        self, request: ResearchRequest, words_an_answer: int = 0
    ) -> tuple[Pipeline, dict[str, Domain]]:
        """The pipeline and the checker domains that a request will run with."""
        pipeline = self.pipeline(AUDIT if request.is_check else request.pipeline)
        if pipeline.name == AUDIT and not request.is_check:
            raise ValueError("The audit pipeline checks a document. Use `copydesk check`.")
        subjects = request.subjects
        if pipeline.min_subjects and not subjects:
            subjects = subjects_of(request.question)
        planner_names_them = (
            not request.subjects and abilities_of(request.engine).writes == "prose" and pipeline.stage("plan")
        )
        if len(subjects) < pipeline.min_subjects and not planner_names_them:
            needed = (
                f"at least {pipeline.min_subjects} subjects" if pipeline.min_subjects > 1 else "a subject"
            )
            raise ValueError(
                f"The {pipeline.name} pipeline needs {needed}. Name them as the subjects (--subject)."
            )
        if sum(len(subjects) if part.for_each else 1 for part in pipeline.parts) > MAX_PARTS:
            raise ValueError(f"So many subjects would give the report more than {MAX_PARTS} parts.")
        writes_prose = abilities_of(request.engine).writes == "prose"
        pipeline = pipeline.fitted(request.words, writes_prose=writes_prose, words_an_answer=words_an_answer)
        return pipeline, {name: self.domain(name) for name in sorted(pipeline.all_domains)}

    def _extended(self, path: Path, through: tuple[Path, ...]) -> dict[str, Any]:
        """A file's fields, over those of the pipeline that it extends."""
        fields = _fields(path)
        if (name := fields.pop("extends", None)) is None:
            return fields
        files = _files([_BUILT_IN]) if name == path.stem else self.pipeline_files
        if str(name) not in files or files[name] in (*through, path):
            raise ValueError(f"{path.name}: extends: {name} is no other pipeline, or leads back to this one")
        return {**self._extended(files[name], (*through, path)), **fields}


def _files(folders: list[Path]) -> dict[str, Path]:
    paths = [path for folder in folders for path in sorted(folder.glob("[!.]*"))]
    return {path.stem: path for path in paths if path.suffix.lower() in _SUFFIXES}


def _find(what: str, name: str, files: dict[str, Path]) -> Path:
    if name not in files:
        raise ValueError(f"There is no {what} {name}. Choose from: {', '.join(sorted({*files} - {AUDIT}))}.")
    return files[name]


def _fields(path: Path) -> dict[str, Any]:
    try:
        fields = _parsed(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise ValueError(f"{path.name} cannot be read: {' '.join(str(error).split())}") from error
    if not isinstance(fields, dict):
        raise ValueError(f"{path.name} must hold fields, such as `description: ...`")
    if fields.get("name", path.stem) != path.stem:
        raise ValueError(f"{path.name}: name: must be that of the file, {path.stem}")
    return {**fields, "name": path.stem}


@lru_cache(maxsize=128)
def _parsed(data: bytes) -> object:
    return yaml.safe_load(data)


def _validated(shape: type[T], path: Path, fields: dict[str, Any]) -> T:
    try:
        return shape.model_validate(fields)
    except ValueError as error:
        raise ValueError(f"{path.name}: {explain(error)}") from error
