"""Search by meaning: a small ONNX model from the `semantic` extra, and the vectors of a run's text."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from copydesk.contracts.sources import Passage
from copydesk.text import clip
from copydesk_librarian.index.source_index import RECORD, SourceIndex
from copydesk_librarian.search.run_index import Array, RunIndex

# In the order of preference: the quantised ones are a quarter of the size, and twice as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 256


class ModelUnavailable(Exception):
    """The embedding model cannot be used. The message says why."""


class Embedder:
    """A mean-pooled sentence encoder, by its name on Hugging Face or from a folder."""

    def __init__(self, name: str) -> None:
        try:
            import onnxruntime  # type: ignore[import-not-found, import-untyped, unused-ignore]
            import tokenizers  # type: ignore[import-not-found, import-untyped, unused-ignore]

            weights, vocabulary = _file(name, *_WEIGHTS), _file(name, _TOKENIZER)
            options = onnxruntime.SessionOptions()
            # More threads spin between texts, and would starve the services beside this one.
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            limit = {
                "max_length": _MOST_TOKENS,
                "strategy": "LongestFirst",
                "direction": "Right",
                "stride": 0,
            }
            described = json.loads(vocabulary.read_bytes()) | {"padding": None, "truncation": limit}
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(described))
            # From version 1 on it must be compiled, and the `nli` extra needs an earlier version.
            self._tokenizer = getattr(tokenizer, "compile", lambda: tokenizer)()
            self._inputs = [each.name for each in self._session.get_inputs()]
            self("A first text shows whether the model gives a vector for each token.")
        except Exception as error:
            # Both libraries raise bare exceptions for a file that they cannot load.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise ModelUnavailable(f"The embedding model {name} cannot be used: {cause}.") from error
        self.fingerprint = hashlib.sha256(weights.read_bytes() + vocabulary.read_bytes()).hexdigest()[:16]

    def __call__(self, text: str) -> Array:
        """Embed one text. A quantised model's vectors would depend on the rest of a batch."""
        tokens = self._tokenizer.encode(text)
        given = {
            "input_ids": tokens.ids,
            "attention_mask": [1] * len(tokens),
            "token_type_ids": tokens.type_ids,
        }
        states = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})[
            0
        ]
        vector: Array = states[0].mean(axis=0, dtype=np.float32)
        return vector / np.float32(max(float(np.sqrt(vector @ vector)), 1e-9))


def _file(name: str, *candidates: str) -> Path:
    """The first of these files that the model has. One that was downloaded before needs no connection."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        found = next((folder / candidate for candidate in candidates if (folder / candidate).is_file()), None)
    else:
        found = _downloaded(name, candidates)
    if found is None:
        raise FileNotFoundError(f"it has no {candidates[-1]}")
    return found


def _downloaded(name: str, candidates: tuple[str, ...]) -> Path | None:
    import huggingface_hub as hub  # type: ignore[import-not-found, unused-ignore]
    from huggingface_hub import errors

    for each in candidates:
        if isinstance(kept := hub.try_to_load_from_cache(name, each), str):
            return Path(kept)
    for each in candidates:
        try:
            return Path(hub.hf_hub_download(name, each))
        except errors.LocalEntryNotFoundError:
            raise
        except errors.EntryNotFoundError:
            continue
    return None


Embed = Callable[[str], Array]
"""Gives a text's vector, of length one."""

_WINDOW_CHARS = 1_000
_HEADING_CHARS = 160
_MOST_WINDOWS = 5_000
_MOST_RECORDS = 2_000
_UNRELATED = 0.2


class Vectors(NamedTuple):
    """The embeddings of one source."""

    spans: Array
    """For each window, its first passage and the one after its last."""
    values: Array


def windows_of(contents: SourceIndex) -> Iterator[tuple[range, str]]:
    """Cut a source into texts to embed, each with its passages' positions.

    Long lists of records, and the end of a very long text, are left to the search by words.
    """
    count = 0
    for number, kind in enumerate(contents.unit_kinds):
        if count >= _MOST_WINDOWS:
            return
        if kind == RECORD and contents.rows[contents.tables[contents.unit(number)[0]]] > _MOST_RECORDS:
            continue
        unit = contents.unit(number)
        first = contents[unit[0]]
        names = [*first.place.headings[-2:], first.table.title if first.table else ""]
        heading = clip(" ".join(dict.fromkeys(names)), _HEADING_CHARS)
        start, text = unit[0], ""
        for at in unit:
            passage = contents[at]
            said = _row_words(passage) if passage.table and at > start else passage.text
            if text and len(text) + len(said) > _WINDOW_CHARS:
                yield range(start, at), f"{heading}{text}"
                start, text, count = at, "", count + 1
                said = passage.text
            text += f"\n{said}"
        yield range(start, unit.stop), f"{heading}{text}"
        count += 1


def _row_words(row: Passage) -> str:
    """A row's label and those of its cells that hold words. Figures mean little to the model."""
    label, *cells = row.fields
    return " ".join([label.value, *(cell.value for cell in cells if re.search(r"[^\W\d]{3}", cell.value))])


def vectors_of(contents: SourceIndex, embed: Embed) -> Vectors:
    windows = [((span.start, span.stop), embed(text)) for span, text in windows_of(contents)]
    return Vectors(
        np.array([span for span, _ in windows], np.int32).reshape(-1, 2),
        np.array([vector for _, vector in windows], np.float16),
    )


class RunVectors:
    """The embeddings of all of a run's sources."""

    def __init__(self, index: RunIndex, vectors: Sequence[Vectors], embed: Embed) -> None:
        self._index = index
        self._embed = embed
        self._spans = np.concatenate([each.spans + index.offsets[at] for at, each in enumerate(vectors)])
        values = [each.values for each in vectors if len(each.spans)]
        self._values = np.concatenate(values, dtype=np.float32) if values else None
        self.covered = np.zeros(len(index.units.starts), bool)
        """Whether each unit has vectors."""
        self.covered[np.searchsorted(index.units.starts, self._spans[:, 0], side="right") - 1] = True

    def of_passages(self, query: str) -> Array:
        """Each passage's similarity to the query, which is that of its window. Unrelated ones get 0."""
        near = np.zeros(self._index.offsets[-1], np.float32)
        if self._values is not None:
            similarity = np.einsum("ij,j->i", self._values, self._embed(query))
            related = np.flatnonzero(similarity > _UNRELATED)
            starts, sizes = self._spans[related, 0], np.diff(self._spans[related])[:, 0]
            positions = np.repeat(starts + sizes - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
            near[positions] = np.repeat(similarity[related], sizes)
        return near

    def firsts(self, scores: Array) -> Array:
        """Whether each passage has the highest score of its window."""
        found = np.zeros(len(scores), bool)
        for start, end in self._spans.tolist():
            found[start + (scores[start:end].argmax() if end - start > 1 else 0)] = True
        return found
