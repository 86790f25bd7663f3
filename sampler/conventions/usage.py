"""Token counts, brought to one meaning: input includes the cache, output includes reasoning."""

from sampler.conventions.fields import Fields
from sampler.conventions.responses import COUNTS
from sampler.conventions.values import amount, dig, structure
from sampler.interaction import ModelCall

_PATHS = {field: [path.split(".") for path in paths] for field, paths in COUNTS.items()}


def read_usage(fields: Fields, scope: str) -> ModelCall:
    counts = {
        field: count
        for field in COUNTS
        if field in fields.layout.fields and (count := amount(fields.first(field))) is not None
    }
    # OpenLIT passes Anthropic's counts on as they are.
    cache_apart = "openlit" in scope and "anthropic" in scope
    if "cached_tokens" not in counts and isinstance(
        raw := structure(fields.first("usage"))[0], dict
    ):
        if "input_tokens" not in counts:
            cache_apart = "cache_read_input_tokens" in raw and "total_tokens" not in raw
        for field, paths in _PATHS.items():
            found = (amount(dig(raw, path)) for path in paths)
            if (count := next((n for n in found if n is not None), None)) is not None:
                counts.setdefault(field, count)

    given_in, given_out, cached, written, reasoning, total = (
        int(counts[field]) if field in counts else None for field in COUNTS
    )
    if given_in is not None and given_out is not None:
        cache, thought = (cached or 0) + (written or 0), reasoning or 0
        # What the total has beyond input and output shows which parts they leave out.
        rest = (total or 0) - given_in - given_out
        if cache_apart or cache > given_in or rest in (cache, cache + thought):
            given_in += cache
        if thought > given_out or rest in (thought, cache + thought):
            given_out += thought
        elif _counts_reasoning_twice(fields, scope) and given_out >= 2 * thought:
            given_out -= thought
    return ModelCall(None, None, given_in, cached, written, given_out, reasoning)


def _counts_reasoning_twice(fields: Fields, scope: str) -> bool:
    """Google's ADK does over LiteLLM, whose model names have the provider in front."""
    return scope == "gcp.vertex.agent" and "/" in (fields.word("requested_model") or "")
