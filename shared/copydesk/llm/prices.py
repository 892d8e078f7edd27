"""What use of a model costs, from the settings or else from genai-prices."""

import re
from collections.abc import Mapping
from decimal import Decimal

from copydesk.contracts.budget import Usage
from copydesk.providers import provider_of
from copydesk.settings import Price

_CLAUDE_PROVIDERS = ("anthropic", "aws", "google")
_REGIONAL_PROFILE = re.compile(r"(?!global\.)[a-z-]+\.anthropic\.")
"""Its listed price is already the regional one."""


class Unpriced(Exception):
    def __init__(self, model: str) -> None:
        super().__init__(
            f"The model {model} has no known price, so its cost cannot be capped. Check its name, or set "
            f'COPYDESK_PRICES=\'{{"{model}": {{"input": 3, "output": 15}}}}\' in USD a million tokens.'
        )


class Prices:
    def __init__(self, configured: Mapping[str, Price]) -> None:
        self._configured = configured

    def worst_case(self, model: str, most: Usage) -> Decimal:
        """The most that a request could cost, whether or not its input is written to the cache."""
        cached = most.model_copy(update={"input_tokens": 0, "cache_write_tokens": most.input_tokens})
        return max(self.cost(model, most), self.cost(model, cached))

    def per_million(self, model: str, most: Usage) -> tuple[Decimal, Decimal]:
        """The prices of a million input and output tokens, in the tier of a request of this size."""
        reading = self.cost(model, Usage(input_tokens=most.input_tokens))
        writing = self.cost(model, Usage(input_tokens=most.input_tokens, output_tokens=1_000_000)) - reading
        return reading * 1_000_000 / most.input_tokens, writing

    def cost(self, model: str, usage: Usage) -> Decimal:
        """What this usage costs in dollars. A price in the settings wins over the listed one."""
        if usage == Usage(fee_usd=usage.fee_usd):
            return usage.fee_usd
        if price := self._configured.get(model):
            per_million = (
                usage.input_tokens * price.input
                + usage.output_tokens * price.output
                + usage.cache_read_tokens * (price.input if price.cache_read is None else price.cache_read)
                + usage.cache_write_tokens * (price.input if price.cache_write is None else price.cache_write)
            )
            return per_million / 1_000_000 + usage.web_searches * price.web_search + usage.fee_usd
        listed = _listed(model, usage)
        if usage.surcharge and not _REGIONAL_PROFILE.match(model):
            listed += usage.surcharge * _listed(model, usage.model_copy(update={"web_searches": 0}))
        return listed + usage.fee_usd


def _listed(model: str, usage: Usage) -> Decimal:
    """The price that genai-prices lists for this usage. Raises `Unpriced`."""
    import genai_prices  # Slow to load, and a stack that calls no model never needs it.

    counted = genai_prices.Usage(
        input_tokens=usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
        web_searches=usage.web_searches,
    )
    named = provider_of(model)
    name = model.partition(":")[2] if named else model
    for provider in (named.name,) if named else _CLAUDE_PROVIDERS:
        try:
            return genai_prices.calc_price(counted, name, provider_id=provider).total_price
        except LookupError:
            continue
    raise Unpriced(model)
