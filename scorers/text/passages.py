"""Documents and tool results as passages: a sentence of prose, or a record of JSON."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, starmap

from scorers.text.records import json_sentences, parse_records
from scorers.text.sentences import split_sentences, without_markdown
from scorers.text.words import stems

MOST_PASSAGES = 40_000
_LONGEST_REMEMBERED = 8000


class Passage:
    __slots__ = ("is_record", "stems", "text", "words")

    def __init__(self, text: str, is_record: bool = False) -> None:
        self.text = text
        self.is_record = is_record
        self.stems = stems(text)
        self.words = set(self.stems)


def document_passages(texts: Iterable[str]) -> list[Passage]:
    """Remembers recent documents, since retrieval returns the same few again and again."""
    found: list[Passage] = []
    for text in texts:
        found += _remembered(text) if len(text) <= _LONGEST_REMEMBERED else passages([text])
        if len(found) >= MOST_PASSAGES:
            break
    return found


@lru_cache(96)
def _remembered(text: str) -> list[Passage]:
    return passages([text])


def passages(texts: Iterable[str]) -> list[Passage]:
    found: list[Passage] = []
    for text in texts:
        if (parsed := parse_records(text)) is None:
            found += map(Passage, split_sentences(without_markdown(text))[:MOST_PASSAGES])
        else:
            found += starmap(Passage, islice(json_sentences(parsed), MOST_PASSAGES))
    return found
