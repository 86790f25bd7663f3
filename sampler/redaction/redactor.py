"""The redactor."""

import re
from collections.abc import Set
from hashlib import blake2b

from sampler.redaction.settings import RedactionSettings

PLACEHOLDER = re.compile(r"\[([A-Z][A-Z_]*)_[0-9a-f]{4,16}\]")
_WORD = re.compile(r"\b[A-Z][a-z]+\b")
_PII = re.compile(
    r"(?P<EMAIL>\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<CARD>\b[3-6]\d{3}(?:[ -]?\d{4}){3}\b)"
    r"|(?P<PHONE>\+\d[\d ()-]{7,16}\d|\(?\b\d{3}\)?[ -]\d{3}-\d{4}\b)"
    r"|(?P<IP>\b\d{1,3}(?:\.\d{1,3}){3}\b)"
    r"|(?P<PERSON>(?:(?<=name is )|(?<=call )|(?<=I'm ))[A-Z][a-z]+(?: [A-Z][a-z]+)?)"
)


class Redactor:
    def __init__(self, settings: RedactionSettings, secret: bytes) -> None:
        self._key = blake2b(secret, digest_size=32).digest()

    def redact(self, text: str, learned: set[int] | None = None) -> str:
        def mask(match: re.Match[str]) -> str:
            if match.lastgroup == "PERSON" and learned is not None:
                learned.update(map(self._hash, match[0].split()))
            return f"[{match.lastgroup}_{self._digest(match[0]).hex()[:4]}]"

        return _PII.sub(mask, text)

    def sweep(self, text: str, learned: Set[int]) -> str:
        def mask(match: re.Match[str]) -> str:
            known = self._hash(match[0]) in learned
            return f"[PERSON_{self._digest(match[0]).hex()[:4]}]" if known else match[0]

        return _WORD.sub(mask, text)

    def pseudonym(self, kind: str, raw: str) -> str:
        return raw if PLACEHOLDER.fullmatch(raw) else f"[{kind}_{self._digest(raw).hex()}]"

    def redact_label(self, value: str) -> str:
        return self.redact(value)

    def _digest(self, value: str) -> bytes:
        return blake2b(value.encode(errors="replace"), key=self._key, digest_size=8).digest()

    def _hash(self, word: str) -> int:
        return int.from_bytes(self._digest(word), signed=True)
