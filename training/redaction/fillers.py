"""Random values for the slots of the templates: names, and things that look like names."""

import random
import re
import string
from collections.abc import Callable
from pathlib import Path

import wordfreq
from faker import Faker

from sampler.redaction.detectors import cue_words
from training.redaction.word_lists import OTHER_LANGUAGES, Names, dictionary

_LOCALES = ["en_US", "de_DE", "es_ES", "fr_FR", "it_IT", "pt_BR", "nl_NL", "sv_SE"]
_NUMBER_CUES = f"{cue_words.IBAN} {cue_words.NATIONAL_ID} {cue_words.ACCOUNT} {cue_words.PIN}"
_FIRMS = ["Inc.", "Ltd", "LLC", "Group", "Bank", "Health", "GmbH", "Hospital", "University"]


class Fillers:
    def __init__(self, names: Names, sentences: list[str], places: list[str]) -> None:
        self.rng = rng = random.Random(0)
        self._names = names
        Faker.seed(0)
        fakers = [Faker(locale) for locale in _LOCALES]
        listed = Path(__file__).with_name("products.txt").read_text()
        self._products = re.split(r"[,\n]", listed.strip())
        people = names.first[:3000] + names.last[:1500] + names.first_abroad + names.last_abroad
        taken = {name.lower() for name in people}
        self._words = {
            language: [
                word
                for rank, word in enumerate(wordfreq.top_n_list(language, 40_000))
                if word.isalpha() and (rank < 400 or word not in taken)
            ]
            for language in ("en", *OTHER_LANGUAGES)
        }
        ordinary = dictionary("american-english-large")
        self._english = [word for word in self._words["en"][300:20_000] if word in ordinary]
        self._acronyms = sorted(word for word in ordinary if word.isupper() and 2 < len(word) < 6)
        self._acronyms += re.findall(r"\b[A-Z]{3,4}\b", _NUMBER_CUES.upper()) * 10
        nouns = [word for word in self._words["de"] if len(word) > 4]

        self.slots: dict[str, Callable[[], str]] = {
            "sentence": lambda: rng.choice(sentences),
            "words": lambda: " ".join(rng.choice(sentences).split()[1:7]).rstrip(".?"),
            "word": lambda: rng.choice(self._english),
            "Words": lambda: " ".join(self._capitalised(rng.randint(1, 3))),
            "CamelCase": lambda: "".join(self._capitalised(rng.randint(2, 3))),
            "ABC": self._acronym,
            "Noun": lambda: rng.choice(nouns).title(),
            "Compound": lambda: "".join(rng.sample(nouns[300:5000], 2)).title(),
            "product": self._product,
            "company": self._company,
            "city": lambda: (
                rng.choice(places) if rng.random() < 0.6 else rng.choice(fakers[1:]).city()
            ),
            "country": lambda: rng.choice(fakers).country(),
            "job": lambda: rng.choice([str, str.title])(fakers[0].job()),
            "title": lambda: rng.choice(["Mr.", "Mrs.", "Ms.", "Dr.", "Mr", "Ms", "Dr", "Prof."]),
            "date": lambda: f"{rng.randint(1970, 2030)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}",
            "number": lambda: str(rng.randrange(10 ** rng.randint(1, 6))),
            "pii": lambda: "[EMAIL_0000]",
        }
        for language in OTHER_LANGUAGES:
            self.slots[language] = lambda code=language: self._salad(code)
            self.slots[language.title()] = lambda code=language: _capital(self._salad(code))

    def name(self, form: str) -> str:
        rng, names = self.rng, self._names
        abroad = rng.random() < 0.45
        first = rng.choice(names.first_abroad) if abroad else self._skewed(names.first)
        last = rng.choice(names.last_abroad) if abroad else self._skewed(names.last)
        if form == "name":
            form = rng.choices(["full", "first", "last"], [6, 3, 1])[0]
        if form != "full":
            return first if form == "first" else last
        other, particle = (
            self._skewed(names.last),
            rng.choice(["van", "de", "von", "van der", "Al"]),
        )
        forms = {
            f"{first} {last}": 80,
            f"{first} {other[0]}{rng.choice(['.', ''])} {last}": 6,
            f"{first} {self._skewed(names.first)} {last}": 4,
            f"{first} {last}-{other}": 2,
            f"{first}-{self._skewed(names.first)} {last}": 1,
            f"{first} {particle} {last}": 2,
            f"{first} O'{last}": 1,
            f"{first[0]}. {last}": 2,
            f"{last}, {first}": 1,
            f"{first} {last}".upper(): 2,
        }
        return rng.choices(list(forms), list(forms.values()))[0]

    def _capitalised(self, count: int) -> list[str]:
        return [self._skewed(self._english).title() for _ in range(count)]

    def _acronym(self) -> str:
        if self.rng.random() < 0.6:
            return self.rng.choice(self._acronyms)
        return "".join(self.rng.choices(string.ascii_uppercase, k=self.rng.randint(2, 5)))

    def _product(self) -> str:
        if self.rng.random() < 0.75:
            return self.rng.choice(self._products)
        head, tail = self.rng.sample(self._english[:3000], 2)
        ending = self.rng.choice([tail[:5], "ly", "ify", "io", "ex"])
        return (head[: self.rng.randint(3, 6)] + ending).title()

    def _company(self) -> str:
        firm, founder = self.rng.choice(_FIRMS), self._skewed(self._names.last)
        return self.rng.choice([self._product(), f"{self._product()} {firm}", f"{founder} {firm}"])

    def _salad(self, language: str) -> str:
        """A few words in no order. Long German ones may be nouns."""
        words = [self._skewed(self._words[language]) for _ in range(self.rng.randint(2, 7))]
        nouns = 0.6 * (language == "de")
        return " ".join(w.title() if len(w) > 6 and self.rng.random() < nouns else w for w in words)

    def _skewed(self, ranked: list[str]) -> str:
        """Favours the start of the list."""
        return ranked[int(len(ranked) ** (self.rng.random() ** 0.6)) - 1]


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
