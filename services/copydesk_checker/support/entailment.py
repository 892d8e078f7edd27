"""A local entailment model."""

DEFAULT_NLI_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


class NliUnavailable(Exception):
    """The entailment model cannot be used. The message says how to fix that."""
