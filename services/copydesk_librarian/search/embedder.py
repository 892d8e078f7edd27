"""A small ONNX embedding model, which the `semantic` extra makes available."""

import hashlib
import json
from pathlib import Path

import numpy as np

from copydesk_librarian.search.index import Array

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
        """One text at a time: in a quantised model a vector depends on the rest of its batch."""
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
    """The first that the model has. One that was downloaded before needs no connection."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        found = next((folder / each for each in candidates if (folder / each).is_file()), None)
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
