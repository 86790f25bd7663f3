"""Retrieved documents, in every library's shape."""

from contextlib import suppress
from typing import Any

from sampler.cells import parse_time
from sampler.conventions.values import structure, word
from sampler.interaction import Document
from sampler.lenient_json import as_text

_ENVELOPES = ("documents", "document", "nodes", "node", "results", "output", "outputs", "kwargs")
_TEXTS = ("page_content", "pageContent", "content", "text", "chunk", "snippet", "body")
_DATES = ("updated_at", "last_modified", "last_modified_date", "updated", "date", "created_at")
_NOT_TEXT = {"id", "score", "metadata"}


def read_documents(value: Any) -> list[Document] | None:
    """An empty list if there are none, and None if their text is not recorded."""
    if isinstance(value, str):
        # LlamaIndex's inner retriever prints its nodes without their text.
        return (
            None if value.startswith("<NodeWithScore") or not value.strip() else [Document(value)]
        )
    if isinstance(value, list):
        found = [document for item in value for document in read_documents(item) or []]
        return found or (None if value else [])
    if not isinstance(value, dict):
        return None
    for key in _TEXTS:
        if isinstance(text := value.get(key), str):
            return [_document(text, value)] if text.strip() else None
    for key in _ENVELOPES:
        if key in value and (inner := read_documents(value[key])) is not None:
            return inner
    if value.keys() <= _NOT_TEXT | set(_ENVELOPES):
        return None
    return [Document(as_text(value))]  # a database row, say


def _document(text: str, record: dict[str, Any]) -> Document:
    metadata = structure(record.get("metadata"))[0]
    facts = metadata | record if isinstance(metadata, dict) else record
    document = Document(text, word(facts.get("id") or facts.get("source")))
    if stamp := next(filter(None, map(facts.get, _DATES)), None):
        with suppress(ValueError):
            document.updated = parse_time(stamp)
    return document
