"""The embedding model, if there is one, and the vectors that it has made."""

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
from copydesk_librarian.volumes.shelf import edition_of
from copydesk_librarian.volumes.volume import Volume

if TYPE_CHECKING:
    from copydesk_librarian.search.embedder import Embedder
    from copydesk_librarian.search.index import Index
    from copydesk_librarian.search.meaning import Meaning, Vectors

log = structlog.get_logger()

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub")
_SENTENCE = re.compile(
    r"[?？]|[.!。]\s*$|^\s*(?:what|which|who|when|where|why|how|does|do|is|are|can)\b", re.I
)


def is_sentence(query: str) -> bool:
    """A question or a claim. Unlike a list of keywords, it need not be in the source's words."""
    return _SENTENCE.search(query) is not None


def model_for(setting: str | None, modules: Sequence[str] = _EXTRA) -> str | None:
    """Raises `ValueError` if the setting names a model that is plainly not to be had."""
    is_installed = all(map(find_spec, modules))
    if setting is None or setting == "off":
        return DEFAULT_MODEL if is_installed and setting is None else None
    if not is_installed:
        raise ValueError("COPYDESK_SEMANTIC_MODEL needs the semantic extra: pip install 'copydesk[semantic]'")
    if setting.startswith(("/", ".", "~")) and not Path(setting).expanduser().is_dir():
        raise ValueError(f"COPYDESK_SEMANTIC_MODEL names {setting}, which is not a folder.")
    return setting


class Semantic:
    """The model is loaded for the first search that needs it. If that fails, searches go by words."""

    def __init__(self, model: str | None, cache: Cache) -> None:
        self._model = model
        self._cache = cache
        self._loading = asyncio.Lock()
        self.embedder: Embedder | None = None
        self.problem = ""

    async def meaning_of(self, index: "Index") -> "Meaning | None":
        from copydesk_librarian.search.embedder import Embedder, ModelUnavailable
        from copydesk_librarian.search.meaning import Meaning

        async with self._loading:
            if self._model and not (self.embedder or self.problem):
                try:
                    self.embedder = await asyncio.to_thread(Embedder, self._model)
                except ModelUnavailable as error:
                    self.problem = f"{error} The search went by words alone."
                    log.warning("semantic.unavailable", cause=str(error))
        if self.embedder is None or not index.offsets[-1]:
            return None
        vectors = [await asyncio.to_thread(self._vectors, each.volume, self.embedder) for each in index.held]
        return await asyncio.to_thread(Meaning, index, vectors, self.embedder)

    def _vectors(self, volume: Volume, embedder: "Embedder") -> "Vectors":
        import numpy as np

        from copydesk_librarian.search.meaning import Vectors, vectors_of

        name = (
            f"{volume.digest}.{edition_of('volume')}.{edition_of('vectors')}.{embedder.fingerprint}.vectors"
        )
        try:
            with np.load(io.BytesIO(self._cache.read(name)), allow_pickle=False) as kept:
                return Vectors(kept["spans"], kept["values"])
        except (EOFError, KeyError, ValueError, zipfile.BadZipFile):
            vectors = vectors_of(volume, embedder)
        np.savez(packed := io.BytesIO(), spans=vectors.spans, values=vectors.values)
        self._cache.write(name, packed.getvalue())
        return vectors
