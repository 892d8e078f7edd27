"""A local entailment model, which the `nli` extra makes available."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

DEFAULT_NLI_MODEL = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
# One short of DeBERTa's table of positions, so that its length tells it from any text.
_MOST_TOKENS = 511
# The tokenizer is not thread-safe, and one pass already uses every core.
_one_at_a_time = threading.Lock()


class NliUnavailable(Exception):
    """The entailment model cannot be used. The message says how to fix that."""


class EntailmentModel:
    """A Hugging Face text classifier with an `entailment` label, by name or from a folder."""

    def __init__(self, name: str) -> None:
        try:
            import torch  # type: ignore[import-not-found, unused-ignore]
            import transformers  # type: ignore[import-not-found, unused-ignore]
            from safetensors import SafetensorError  # type: ignore[import-not-found, unused-ignore]
        except ImportError as error:
            raise NliUnavailable(
                "The entailment model needs the nli extra. In a clone of Copydesk, run: pip install '.[nli]'"
            ) from error

        transformers.logging.disable_progress_bar()
        # bfloat16 doubles the speed on a processor that has it, and is far slower on one that has not.
        dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
        try:
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, dtype=dtype, trust_remote_code=False
            ).requires_grad_(False)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, split_special_tokens=True, trust_remote_code=False
            )
        except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
            raise _unusable(name, str(error).strip().partition("\n")[0].rstrip(".")) from error
        # Without its files a tokenizer still loads, and then reads every word as unknown.
        if len(self._tokenizer) < self._model.config.vocab_size / 2:
            raise _unusable(name, "its tokenizer files are missing")
        labels = {label.lower(): at for at, label in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise _unusable(name, "it has no label called entailment")
        self._entailed = labels["entailment"]
        _project_positions_once(self._model)

    def probability(self, premise: str, claim: str) -> float:
        pair = self._tokenizer(premise, claim, return_tensors="pt")
        # To cut either short could cut off the words that decide.
        if pair["input_ids"].shape[1] > _MOST_TOKENS:
            return 0.0
        return float(self._model(**pair).logits[0].float().softmax(0)[self._entailed])


_load = cache(EntailmentModel)


def entailment(model: str, premise: str, claim: str) -> float:
    """The probability that the claim follows from the premise. The first call loads the model."""
    with _one_at_a_time:
        return _load(model).probability(premise, claim)


def _project_positions_once(model: Any) -> None:
    """Each DeBERTa layer projects the same table of positions on every pass, which costs a third of it."""
    for layer in model.modules():
        if getattr(layer, "share_att_key", False) and 2 * getattr(layer, "pos_ebd_size", 0) > _MOST_TOKENS:
            for projection in (layer.query_proj, layer.key_proj):
                projection.forward = _remembering_table(projection.forward)


def _remembering_table(project: Callable[[Any], Any]) -> Callable[[Any], Any]:
    table = None

    def forward(rows: Any) -> Any:
        nonlocal table
        if rows.shape[1] <= _MOST_TOKENS:
            return project(rows)
        if table is None:
            table = project(rows)
        return table

    return forward


def _unusable(name: str, reason: str) -> NliUnavailable:
    return NliUnavailable(
        f"Cannot use the entailment model {name!r}: {reason}. "
        f"Check the connection, or name a complete model folder or a model such as {DEFAULT_NLI_MODEL}."
    )
