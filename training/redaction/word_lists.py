"""The lists of names and words that the lexicon and the generated text draw on."""

import gzip
import importlib
from dataclasses import dataclass
from pathlib import Path

from faker.config import AVAILABLE_LOCALES

from sampler.redaction.folding import fold

OTHER_LANGUAGES = ("de", "es", "fr", "it", "pt", "nl", "ru")


def spellings(words: list[str]) -> list[str]:
    return [folded.decode() for word in words if (folded := fold(word)).isalpha()]


def dictionary(name: str) -> set[str]:
    """One of Debian's spelling lists, in which only proper and German nouns have a capital."""
    return set(spellings(Path("/usr/share/dict", name).read_text().split()))


@dataclass
class Names:
    """Most common first."""

    first: list[str]
    last: list[str]
    first_abroad: list[str]
    last_abroad: list[str]

    @classmethod
    def read(cls, data: Path) -> "Names":
        first, last = (
            gzip.decompress((data / "pii" / name).read_bytes()).decode().title().split()
            for name in ("first_names.txt.gz", "surnames.txt.gz")
        )
        return cls(first, last, _faker_names("first_"), _faker_names("last_"))


def _faker_names(prefix: str) -> list[str]:
    names: set[str] = set()
    for locale in AVAILABLE_LOCALES:
        try:
            provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        except ModuleNotFoundError:
            continue
        for attribute, value in vars(provider).items():
            if attribute.startswith(prefix) and isinstance(value, tuple | list | dict):
                names.update(name for name in value if isinstance(name, str))
    return sorted(name for name in names if name.istitle() and fold(name).isalpha())
