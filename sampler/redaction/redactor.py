"""The redactor."""

import re
from collections.abc import Iterator, Set
from hashlib import blake2b

from sampler.redaction.custom import Custom
from sampler.redaction.detectors import Scanner
from sampler.redaction.identity import identity
from sampler.redaction.json_syntax import keeping_json_valid
from sampler.redaction.names import name_model
from sampler.redaction.repeats import repeats, worth_repeating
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
        found = repeats(
            view,
            lambda value: known.get(self._hash(value) >> _TAG_BITS),
            set(known.values()),
            only_words=all(tagged & _ONE_WORD for tagged in learned),
        )
        edits = self._edits(text, view, list(found), {})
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
        return Rewrite(value, self._edits(value, view, spans, {})).text

    def _passes(self, text: str, learned: set[int] | None) -> Iterator[Rewrite]:
        """Goes on until a pass finds nothing, which is why redacting twice changes nothing."""
        known: dict[bytes, str] = {}
        for _ in range(_MAX_PASSES):
            view = View(text)
            spans = self._scanner.scan(view) + self._custom.matches(view)
            spans += self._names.find(view.without(spans) if spans else view.folded)
            if known:
                only_words = all(map(bytes.isalpha, known))
                spans += repeats(view, known.get, set(known.values()), only_words)
            if not spans or not (edits := self._edits(text, view, spans, known)):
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

    def _edits(
        self, text: str, view: View, spans: list[Span], known: dict[bytes, str]
    ) -> list[Edit]:
        """Also notes in `known` the values to look for elsewhere."""
        if not spans:
            return []
        edits = []
        for start, end, kind, _ in self._custom.wanted(view, merged(spans)):
            value = identity(view, start, end, kind)
            if worth_repeating(value, kind):
                known.setdefault(value, kind)
            placeholder = f"[{kind}_{self._hash(value) >> 48 & 0xFFFF:04x}]"
            edits.append((*view.source_range(start, end), placeholder))
        return list(keeping_json_valid(text, edits))

    def _hash(self, value: bytes) -> int:
        digest = self._value_hash.copy()
        digest.update(value)
        return int.from_bytes(digest.digest(), signed=True)
