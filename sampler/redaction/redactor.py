"""The redactor."""

import re
from collections.abc import Iterator, Set
from hashlib import blake2b

from sampler.redaction.custom import Custom
from sampler.redaction.detectors import Scanner
from sampler.redaction.identity import identity
from sampler.redaction.json_syntax import keeping_json_valid
from sampler.redaction.names import name_model
from sampler.redaction.repeats import repeats, repeats_of, worth_repeating
from sampler.redaction.rewrite import Edit, Rewrite
from sampler.redaction.settings import RedactionSettings
from sampler.redaction.spans import KINDS, Span, merged
from sampler.redaction.view import PLACEHOLDER, View

_MAX_PASSES = 8
# A learned hash keeps its value's type in its low bits, and whether the value is one word.
_TAG_BITS, _KIND_MASK, _ONE_WORD = 5, 15, 16
_VERSION = re.compile(r"\d(?:\.\d\d?){2}\.\d+")
_TWO_NAMES = re.compile(r"\[PERSON_\w+\],? \[PERSON_")


class Redactor:
    """Holds no state but its settings, so threads can share one."""

    def __init__(self, settings: RedactionSettings, secret: bytes) -> None:
        key = blake2b(secret, digest_size=32).digest()
        self._value_hash = blake2b(key=key, digest_size=8, person=b"value")
        self._id_hash = blake2b(key=key, digest_size=8, person=b"id")
        self._custom = Custom(settings)
        self._scanner = Scanner()
        self._names = name_model()

    def redact(self, text: str, learned: set[int] | None = None) -> str:
        """Adds to `learned` the keyed hashes that `sweep` needs to find the same values again."""
        for rewrite in self._passes(text, learned):
            text = rewrite.text
        return text

    def explain(self, text: str) -> tuple[str, list[Span]]:
        """The redacted text, and what was masked, by its offsets in `text`."""
        earlier: list[Rewrite] = []
        spans = []
        for rewrite in self._passes(text, None):
            for start, end, placeholder in rewrite.edits:
                for step in reversed(earlier):
                    start, end = step.source_range(start, end)
                spans.append(Span(start, end, placeholder.partition("[")[2].rpartition("_")[0]))
            earlier.append(rewrite)
        return earlier[-1].text if earlier else text, sorted(spans)

    def sweep(self, text: str, learned: Set[int]) -> str:
        """Masks, in redacted text, the values that were found only in other strings."""
        known = {tagged >> _TAG_BITS: KINDS[tagged & _KIND_MASK] for tagged in learned}
        view = View(text)
        forms = {(KINDS[tagged & _KIND_MASK], bool(tagged & _ONE_WORD)) for tagged in learned}
        found = repeats(
            view.text, view.folded, lambda value: known.get(self._hash(value) >> _TAG_BITS), forms
        )
        edits = self._edits(text, view, self._values(view, list(found)))
        return Rewrite(text, edits).text if edits else text

    def pseudonym(self, kind: str, raw: str) -> str:
        """Stands for a user or session id. Equal ids get equal pseudonyms."""
        if raw[:1] == "[" and len(raw) == len(kind) + 19 and PLACEHOLDER.fullmatch(raw):
            return raw
        digest = self._id_hash.copy()
        digest.update(f"{kind}:{raw}".encode(errors="surrogatepass"))
        return f"[{kind}_{digest.hexdigest()}]"

    def redact_label(self, value: str) -> str:
        """For slice values and the names of models and tools, where only a full name is a name."""
        if _VERSION.fullmatch(value):
            return value
        redacted = self.redact(value)
        if "[PERSON_" not in redacted or _TWO_NAMES.search(redacted):
            return redacted
        view = View(value)
        spans = self._scanner.scan(view) + self._custom.matches(view)
        return Rewrite(value, self._edits(value, view, self._values(view, spans))).text

    def _passes(self, text: str, learned: set[int] | None) -> Iterator[Rewrite]:
        """Goes on until a pass finds nothing, which is why redacting twice changes nothing."""
        known: dict[bytes, str] = {}
        for _ in range(_MAX_PASSES):
            view = View(text)
            spans = self._scanner.scan(view) + self._custom.matches(view)
            spans += self._names.find(view.without(spans) if spans else view.folded)
            if not spans or not (values := self._values(view, spans)):
                break
            new = {
                value: span.kind
                for span, value in reversed(values)
                if value not in known and worth_repeating(value, span.kind)
            }
            known |= new
            if new and (again := list(repeats_of(new, view.text, view.without(spans)))):
                values = self._values(view, spans + again)
            if not (edits := self._edits(text, view, values)):
                break
            rewrite = Rewrite(text, edits)
            yield rewrite
            text = rewrite.text
        if known and learned is not None:
            learned.update(
                self._hash(value) >> _TAG_BITS << _TAG_BITS
                | KINDS.index(kind)
                | _ONE_WORD * value.isalpha()
                for value, kind in known.items()
            )

    def _values(self, view: View, spans: list[Span]) -> list[tuple[Span, bytes]]:
        """The spans to mask, in order, each with its value's identity."""
        return [(span, identity(view, span)) for span in self._custom.wanted(view, merged(spans))]

    def _edits(self, text: str, view: View, values: list[tuple[Span, bytes]]) -> list[Edit]:
        edits = [
            (*view.source_range(start, end), f"[{kind}_{self._digest(value).hex()[:4]}]")
            for (start, end, kind, _), value in values
        ]
        return list(keeping_json_valid(text, edits)) if edits else []

    def _hash(self, value: bytes) -> int:
        return int.from_bytes(self._digest(value), signed=True)

    def _digest(self, value: bytes) -> bytes:
        digest = self._value_hash.copy()
        digest.update(value)
        return digest.digest()
