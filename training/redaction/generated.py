"""Made-up text in which every name is known: filled templates, and source code with none."""

import inspect
import random
import re
import string
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path

import wordfreq
from faker import Faker

from sampler.redaction.detectors import cue_words
from training.redaction.splits import Row
from training.redaction.word_lists import OTHER_LANGUAGES, Names, dictionary

_HERE = Path(__file__).parent
_LOCALES = [
    "en_US",
    "en_GB",
    "en_IN",
    "de_DE",
    "es_ES",
    "fr_FR",
    "it_IT",
    "pt_BR",
    "nl_NL",
    "sv_SE",
]
_NUMBER_CUES = f"{cue_words.IBAN} {cue_words.NATIONAL_ID} {cue_words.ACCOUNT} {cue_words.PIN}"
_CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
_SLOT = re.compile(r"\{(\w+)\}")


class Generator:
    def __init__(self, names: Names, sentences: list[str], places: list[str]) -> None:
        self._rng = rng = random.Random(0)
        self._names = names
        Faker.seed(0)
        fakers = [Faker(locale) for locale in _LOCALES]
        products = re.split(r"[,\n]", (_HERE / "products.txt").read_text().strip())
        taken = {name.lower() for name in names.first[:3000] + names.last[:1500]}
        taken |= {name.lower() for name in names.first_abroad + names.last_abroad}
        vocabulary = {
            language: [
                word
                for rank, word in enumerate(wordfreq.top_n_list(language, 40_000))
                if word.isalpha() and (rank < 400 or word not in taken)
            ]
            for language in ("en", *OTHER_LANGUAGES)
        }
        ordinary = dictionary("american-english-large")
        english = [word for word in vocabulary["en"][300:20_000] if word in ordinary]

        acronyms = sorted(word for word in ordinary if word.isupper() and 2 < len(word) < 6)
        acronyms += [word.upper() for word in re.findall(r"\b[a-z]{3,4}\b", _NUMBER_CUES)] * 10

        def salad(language: str) -> str:
            words = [self._skewed(vocabulary[language]) for _ in range(rng.randint(2, 7))]
            nouns = language == "de"
            return " ".join(
                w.title() if nouns and len(w) > 6 and rng.random() < 0.6 else w for w in words
            )

        def coined() -> str:
            head, tail = rng.sample(english[:3000], 2)
            return (
                head[: rng.randint(3, 6)] + rng.choice([tail[:5], "ly", "ify", "io", "ex"])
            ).title()

        self._slots: dict[str, Callable[[], str]] = {
            "sentence": lambda: rng.choice(sentences),
            "words": lambda: " ".join(rng.choice(sentences).split()[1:7]).rstrip(".?"),
            "word": lambda: rng.choice(english),
            "Words": lambda: " ".join(self._skewed(english) for _ in range(rng.randint(1, 3))).title(),
            "Noun": lambda: rng.choice([w for w in rng.sample(vocabulary["de"], 20) if len(w) > 4]).title(),
            "product": lambda: rng.choice(products) if rng.random() < 0.75 else coined(),
            "company": lambda: rng.choice(
                [
                    rng.choice(products),
                    f"{coined()} {rng.choice(['Inc.', 'Ltd', 'Group', 'Bank', 'Health', 'GmbH'])}",
                    f"{self._skewed(names.last)} {rng.choice(['Inc', 'LLC', 'PLC', 'Group', 'Hospital', 'University', '& Sons'])}",
                ]
            ),
            "city": lambda: rng.choice(places) if rng.random() < 0.6 else rng.choice(fakers[3:]).city(),
            "country": lambda: rng.choice(fakers).country(),
            "job": lambda: rng.choice([str, str.title])(fakers[0].job()),
            "title": lambda: rng.choice(["Mr.", "Mrs.", "Ms.", "Dr.", "Mr", "Ms", "Dr", "Prof."]),
            "ABC": lambda: rng.choice(acronyms) if rng.random() < 0.6 else "".join(rng.choices(string.ascii_uppercase, k=rng.randint(2, 5))),
            "CamelCase": lambda: "".join(self._skewed(english).title() for _ in range(rng.randint(2, 3))),
            "Compound": lambda: "".join(rng.sample(vocabulary["de"][400:6000], 2)).title(),
            "date": fakers[0].date,
            "number": lambda: str(rng.randrange(10 ** rng.randint(1, 6))),
            "pii": lambda: "[EMAIL_0000]",
        }  # fmt: skip
        for language in OTHER_LANGUAGES:
            self._slots[language] = lambda language=language: salad(language)
            self._slots[language.title()] = lambda language=language: _capital(salad(language))

    def name(self, form: str) -> str:
        rng, names = self._rng, self._names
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

    def rows(self, count: int) -> Iterator[Row]:
        lines = (_HERE / "templates.txt").read_text().splitlines()
        templates = [line for line in lines if not line.startswith("# ")]
        for _ in range(count):
            template = self._rng.choice(templates)
            template = _CHOICE.sub(lambda choice: self._rng.choice(choice[1].split("|")), template)
            if self._rng.random() < 0.3:
                template = "{sentence}" + self._rng.choice([" ", "\n"]) + template
            text, spans = "", []
            pieces = _SLOT.split(
                template.replace("\\n", "\n").translate(str.maketrans("¦‹›", "|<>"))
            )
            for literal, slot in zip(pieces[::2], [*pieces[1::2], None], strict=True):
                text += literal
                if slot in self._slots:
                    text += self._slots[slot]()
                elif slot:
                    start, text = len(text), text + self.name(slot)
                    spans.append({"start": start, "end": len(text), "type": "PERSON"})
            yield {"text": text, "spans": spans, "ignore": []}

    def renamed(self, row: Row) -> Row:
        """The same text about other people."""
        text, spans, done = "", [], 0
        for span in sorted(row["spans"], key=lambda span: span["start"]):
            old = row["text"][span["start"] : span["end"]]
            text += row["text"][done : span["start"]]
            form = "full" if " " in old else self._rng.choice(["first", "last"])
            new = self.name(form) if span["type"] == "PERSON" else old
            spans.append({**span, "start": len(text), "end": len(text) + len(new)})
            text, done = text + new, span["end"]
        return {**row, "text": text + row["text"][done:], "spans": spans}

    def _skewed(self, ranked: list[str]) -> str:
        return ranked[int(len(ranked) ** (self._rng.random() ** 0.6)) - 1]


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def source_code(count: int) -> list[Row]:
    """Passages of Python's own library and of the installed packages, less their credits."""
    rng = random.Random(0)
    roots = (Path(inspect.getfile(inspect)).parent, Path(sysconfig.get_path("purelib")))
    files = [
        path
        for root in roots
        for path in sorted(root.rglob("*.py"))
        if not re.search(
            "test|faker|mimesis|lang|locale|recognizer|data", str(path.relative_to(root))
        )
    ]
    rows: list[Row] = []
    while len(rows) < count:
        lines = rng.choice(files).read_text(errors="replace").splitlines()[20:]
        start = rng.randrange(len(lines) + 1)
        text = "\n".join(lines[start : start + 12])[:600]
        if text and not re.search(
            r"(?i)author|copyright|\bby [A-Z]|et al|\b[A-Z]\. [A-Z]|thanks", text
        ):
            rows.append({"text": text, "spans": [], "ignore": []})
    return rows
