"""How much one request may carry. A single file's limit is the contracts' own."""

MAX_JSON_BYTES = 20 * 2**20
MAX_FORM_BYTES = 250 * 2**20
MAX_FORM_FILES = 1_000
STALLED_S = 30.0
SLOWEST_BYTES_A_SECOND = 10_000


def too_large(what: str, limit: int) -> str:
    return f"{what} is larger than the limit of {limit // 2**20} MB."
