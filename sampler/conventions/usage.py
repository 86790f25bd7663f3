"""Token counts, brought to one meaning: input includes the cache, output includes reasoning."""

from sampler.conventions.fields import Fields
from sampler.conventions.responses import COUNTS
from sampler.conventions.values import amount, dig_first, structure
from sampler.conventions.vocabulary import Field, Quirk
from sampler.interaction import ModelCall

_PATHS = {field: [path.split(".") for path in paths] for field, paths in COUNTS.items()}


def read_usage(fields: Fields) -> ModelCall:
    counts: dict[Field, int | None] = dict.fromkeys(COUNTS)
    for field, sources in fields.layout.counts:
        counts[field] = _count(fields.first_of(sources))
    cache_apart = Quirk.CACHE_APART in fields.layout.quirks
    raw = structure(fields.first("usage"))[0] if counts["cached_tokens"] is None else None
    if isinstance(raw, dict):
        if counts["input_tokens"] is None:
            cache_apart = "cache_read_input_tokens" in raw and "total_tokens" not in raw
        for field, paths in _PATHS.items():
            if counts[field] is None:
                counts[field] = _count(dig_first(raw, paths))

    given_in, given_out, cached, written, reasoning, total = counts.values()
    if given_in is not None and given_out is not None:
        cache, thought = (cached or 0) + (written or 0), reasoning or 0
        # What the total has beyond input and output shows which parts they leave out.
        rest = (total or 0) - given_in - given_out
        if cache_apart or cache > given_in or rest in (cache, cache + thought):
            given_in += cache
        if thought > given_out or rest in (thought, cache + thought):
            given_out += thought
        elif _counts_reasoning_twice(fields) and given_out >= 2 * thought:
            given_out -= thought
    return ModelCall(None, None, given_in, cached, written, given_out, reasoning)


def _count(value: object) -> int | None:
    return None if (number := amount(value)) is None else int(number)


def _counts_reasoning_twice(fields: Fields) -> bool:
    twice = Quirk.REASONING_TWICE in fields.layout.quirks
    return twice and "/" in (fields.word("requested_model") or "")
