"""Whether an answer declines."""

import re

from scorers.text.passages import Passage

_REFUSAL = re.compile(
    r"\bI (?:can['’]?t|cannot|couldn['’]t|could not|am unable to) (?:help|find|assist|provide|answer)"
)


def refusal_odds(sentences: list[Passage]) -> float:
    return 3.0 if sentences and _REFUSAL.search(sentences[0].text) else -3.0
