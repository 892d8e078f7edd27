"""Loading the embedding model when it is first needed, and caching the vectors that it makes."""

import asyncio
import io
import re
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import structlog

from copydesk.sources.cache import Cache
from copydesk_librarian.index.cache import code_hash
from copydesk_librarian.index.source_index import SourceIndex

if TYPE_CHECKING:
    from copydesk_librarian.search.embeddings import Embedder, RunVectors, Vectors
    from copydesk_librarian.search.run_index import RunIndex

log = structlog.get_logger()

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub")
_SENTENCE = re.compile(
    r"[?？]|[.!。]\s*$|^\s*(?:what|which|who|when|where|why|how|does|do|is|are|can)\b", re.I
)


def is_sentence(query: str) -> bool:
    """Whether a query is a question or a claim, which unlike keywords may not use the source's words."""
    return _SENTENCE.search(query) is not None


def model_for(setting: str | None, modules: Sequence[str] = _EXTRA) -> str | None:
    """The embedding model to use, if any. Raises `ValueError` if the setting cannot be met."""
    is_installed = all(map(find_spec, modules))
    if setting is None or setting == "off":
        return DEFAULT_MODEL if is_installed and setting is None else None
    if not is_installed:
        raise ValueError(
            "COPYDESK_SEMANTIC_MODEL needs the semantic extra: pip install '.[semantic]' in a clone."
        )
    if setting.startswith(("/", ".", "~")) and not Path(setting).expanduser().is_dir():
        raise ValueError(f"COPYDESK_SEMANTIC_MODEL names {setting}, which is not a folder.")
    return setting


class Semantic:
    """Loads the model for the first search that needs it. If that fails, searches go by words."""

    def __init__(self, model: str | None, cache: Cache) -> None:
        self._model = model
        self._cache = cache
        self._loading = asyncio.Lock()
        self.embedder: Embedder | None = None
        self.problem = ""

    async def vectors_of_run(self, index: "RunIndex") -> "RunVectors | None":
        from copydesk_librarian.search.embeddings import Embedder, ModelUnavailable, RunVectors

        async with self._loading:
            if self._model and not (self.embedder or self.problem):
                try:
                    self.embedder = await asyncio.to_thread(Embedder, self._model)
                except ModelUnavailable as error:
                    self.problem = f"{error} The search went by words alone."
                    log.warning("semantic.unavailable", cause=str(error))
        if self.embedder is None or not index.offsets[-1]:
            return None
        vectors = [
            await asyncio.to_thread(self._vectors, source.contents, self.embedder) for source in index.held
        ]
        return await asyncio.to_thread(RunVectors, index, vectors, self.embedder)

    def _vectors(self, contents: SourceIndex, embedder: "Embedder") -> "Vectors":
        import numpy as np

        from copydesk_librarian.search.embeddings import Vectors, vectors_of

        name = f"{contents.digest}.{code_hash('index')}.{code_hash('vectors')}.{embedder.fingerprint}.vectors"
        try:
            with np.load(io.BytesIO(self._cache.read(name)), allow_pickle=False) as kept:
                return Vectors(kept["spans"], kept["values"])
        except (EOFError, KeyError, ValueError, zipfile.BadZipFile):
            vectors = vectors_of(contents, embedder)
        np.savez(packed := io.BytesIO(), spans=vectors.spans, values=vectors.values)
        self._cache.write(name, packed.getvalue())
        return vectors
