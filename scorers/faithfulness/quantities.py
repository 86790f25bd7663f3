"""Numbers, dates, times, codes and contacts in a sentence, whatever their spelling."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scorers.faithfulness.units import (
    MONEY,
    MONTHS,
    ORDINALS,
    PERIODS,
    SCALES,
    SHORT_SCALES,
    SMALL_NUMBERS,
    UNITS,
)
from scorers.text.words import NUMBER, stem_set

LITERALS = frozenset({"code", "contact"})
_NOT_AMOUNTS = LITERALS | {"date", "time"}


@dataclass(slots=True)
class Quantity:
    start: int
    end: int
    measure: str
    """A unit's measure, or date, time, year, ordinal, code or contact. Empty for a bare number."""
    values: tuple[float, ...] = ()
    """Each way to read it. A date is month * 100 + day, and a time is in minutes."""
    literal: str = ""
    """A code's or contact's letters and digits."""
    size: float = 1.0
    """Of its unit."""
    slack: float = 0.0
    """How far off the true value may be, given rounding and words such as "about"."""
    per: float | None = None
    spelt: bool = False
    """Written in words."""
    hedged: bool = False
    bound: int = 0
    """1 after "over", and -1 after "under"."""
    neighbours: set[str] | None = None
    """The words around it, kept once they have been worked out."""

    @property
    def is_amount(self) -> bool:
        return self.measure not in _NOT_AMOUNTS

    def hints(self) -> tuple[str, frozenset[str]]:
        """Some text and some stems. Most of its other spellings have the text or a stem."""
        if self.literal:
            return self.literal[-3:], frozenset()
        value = self.values[0]
        if self.measure == "time":
            return ":", _TIME_WORDS
        if self.measure == "date":
            return f"-{value // 100:02.0f}-", _WORDS_FOR_MONTH.get(value // 100, frozenset())
        words = _WORDS_FOR_NUMBER.get(value if value < 20 else value // 10 * 10, frozenset())
        if self.measure == "duration":
            words |= _DURATION_WORDS
        # The first digits survive rounding and a change of scale, but a comma may part them.
        return str(int(value))[: 2 if value < 1000 or len(str(int(value))) % 3 != 1 else 1], words

    def follows_from(self, given: "Quantity") -> bool:
        if self.literal or given.literal:
            return self._within(given)
        if self.is_amount and given.is_amount:
            # "Ending in 6593" gives the last four digits of a long number.
            is_ending = not self.measure and given.values[0] >= 1e6 and self.values[0] >= 100
            return self._amount_follows(given) or (is_ending and self._within(given))
        if self.measure == given.measure == "date":
            return any(a == b or a == b // 100 * 100 for a in self.values for b in given.values)
        if self.measure == given.measure:
            return not set(self.values).isdisjoint(given.values)
        # "The 14th" follows from a date and "at 9" from a time. "9 am" follows from "9 to 5".
        whole, part = (given, self) if self.is_amount else (self, given)
        if part.measure not in ("", "ordinal") or self.measure == "date":
            return False
        return not set(whole._parts()).isdisjoint(part.values)

    def _parts(self) -> Iterator[float]:
        for value in self.values:
            if self.measure == "date":
                yield from divmod(value, 100)
            else:
                yield from (value // 60, value // 60 % 12 or 12)

    def _within(self, given: "Quantity") -> bool:
        mine, theirs = (q.literal or f"{q.values[0]:.0f}" for q in (self, given))
        if self.literal and given.literal:
            return mine == theirs or theirs.endswith(mine) or _same_phone(mine, theirs)
        runs = re.findall(r"\d+", theirs)
        return len(mine) > 1 and (mine in runs or (len(mine) == 4 and theirs.endswith(mine)))

    def _amount_follows(self, given: "Quantity") -> bool:
        if self.per and given.per and self.per != given.per:
            factors: tuple[float, ...] = (self.per / given.per * given.size / self.size,)
        elif self.measure == given.measure:
            factors = (given.size / self.size,)
        elif {self.measure, given.measure} <= {"", "year", "ordinal"} or not self.measure:
            factors = (1,)
        elif given.measure in ("", "year", "ordinal"):
            # Records hold money as cents, and percentages as fractions.
            factors = (
                1,
                0.01 if self.measure in MONEY else 100 if self.measure == "percent" else 1,
            )
        elif {self.measure, given.measure} == {"celsius", "fahrenheit"}:
            c, f = (self, given) if self.measure == "celsius" else (given, self)
            return abs(c.values[0] * 1.8 + 32 - f.values[0]) <= 2 + 0.02 * f.values[0]
        else:
            return False
        for factor in factors:
            slack = max(self.slack, given.slack * factor * given.hedged)
            # A month is not quite 30 days, nor a gigabyte always 1000 megabytes.
            loose = 0.025 if factor not in (1, 0.01, 100) else 1e-9
            for mine in self.values:
                for theirs in given.values:
                    gap = theirs * factor - mine
                    # "Over 50" rounds 57 down, but does not restate "over 55".
                    rounds = 0 < gap * (self.bound - given.bound) < 0.2 * mine
                    if rounds or abs(gap) <= max(slack, mine * loose):
                        return True
        return False


def _same_phone(one: str, other: str) -> bool:
    return one.isdigit() and len(one) >= 9 and one[-9:] == other[-9:]


def _any_of(names: Iterable[str]) -> str:
    """A pattern that branches on the first letter, which is many times faster than a flat one."""
    endings = defaultdict(list)
    for name in sorted(names, key=len, reverse=True):
        endings[re.escape(name[0])].append(re.escape(name[1:]))
    return "(?:" + "|".join(f"{a}(?:{'|'.join(rest)})" for a, rest in endings.items()) + ")"


_MONTH = _any_of(MONTHS)
_DAY = rf"(?:[0-3]?\d(?:st|nd|rd|th)?|(?:(?:twenty|thirty)[- ])?{_any_of(ORDINALS)})"
_SMALL, _SCALE = _any_of(SMALL_NUMBERS), _any_of(SCALES)
_MERIDIEM = r"(?:\ ?[ap]\.?m\b\.?)"
_DIGITS = (
    r"\d{1,3}(?:[ \u00a0\u202f']\d{3}(?!\d))+(?:[.,]\d+)?|\d{1,20}(?:[.,]\d{1,20}){0,6}|\.\d{1,9}"
)
_OPENERS = [
    *SMALL_NUMBERS,
    *ORDINALS,
    *MONTHS,
    *("a", "an", "half", "noon", "midday", "midnight", "usd", "eur", "gbp"),
]
_QUANTITY = re.compile(
    rf"""(?<![a-z\d])(?=[^a-z\ ,]|[a-z]++[^\ ,]\S|[a-z]++\d|{_any_of(_OPENERS)}\b)(?:
    (?P<contact>\[(?:email|phone|url|card|iban|ip)_[0-9a-f]{{4}}\]|(?:https?://|www\.)[^\s<>"')\]]+
        |[\w.+-]{{1,64}}@[\w-]+\.[\w.-]+|[a-z][a-z-]+\.(?:com|org|net|io|gov|edu)\b(?:/[\w/-]+)?
        |\+\d[\d\ ()-]{{7,18}}\d|(?:1[-\ ])?\(?\d{{3}}\)?[-.\ ]\ ?\d{{3}}[-.]\d{{4}}\b)
    |(?P<name>\[[a-z]\w*_[0-9a-f]{{4,16}}\])
    |(?P<iso>\d{{4}}[-/][01]?\d[-/][0-3]?\d(?!\d))
    |(?P<slashed>[0-3]?\d(?P<slash>[-/.])[0-3]?\d(?P=slash)(?:\d{{4}}|(?<=/)\d\d)\b)
    |(?P<date>{_DAY}\.?\ (?:of\ )?{_MONTH}\b|{_MONTH}\b(?:\.?\ (?:the\ )?{_DAY}\b(?![:.,]\d))?)
    |(?P<time>[0-2]?\d(?::[0-5]?\d(?!\d)(?::\d\d)?{_MERIDIEM}?|(?:\.[0-5]\d)?{_MERIDIEM})
        |noon\b|midday\b|midnight\b)
    |(?P<code>(?!(?:usd|eur|gbp)\d)[a-z]{{1,12}}[-_]?\d+(?:[-_.]?[a-z]*\d+)*[a-z]*\b
        |\d+(?!x)[a-z]{{1,4}}\d[a-z\d]*|\d+\.\d{{1,2}}\.\d+)
    |(?P<ordinal>{_any_of(ORDINALS)}\b)
    |(?P<currency>(?:us)?[$€£¥₹]\ ?|(?:usd|eur|gbp)\ ?)?
        (?:(?P<digits>{_DIGITS})
        |(?P<words>(?:{_SMALL}|a(?=\ {_SCALE}))(?:[-\ ](?:(?<=d\ )and\ )?(?:{_SMALL}|{_SCALE}))*\b)
        |(?P<article>(?:half\ )?an?(?=\ (?:minute|hour|day|week|fortnight|month|year|decade)\b)))
    )""",
    re.VERBOSE,
)
_SUFFIX = re.compile(
    rf"(?P<ordinal>(?:st|nd|rd|th)\b)?(?: ?(?P<scale>{_SCALE}|(?<! )[kmb]|mn|mln|bn)\b)?"
    r"(?:[- ]?(?:(?:business|working|calendar|full|more|additional) )?"
    rf"(?P<unit>{_any_of(UNITS)})(?![a-z]))?"
    r"(?:(?:(?: [a-z]+){0,2}? (?:per|an?|each|every) | ?/ ?(?:[a-z]+/)?| (?=[a-z]+ly))"
    rf"(?P<per>{_any_of(PERIODS)})\b)?"
)
_HEDGES = (
    *("about ", "around ", "roughly ", "approximately ", "approx. ", "nearly ", "almost "),
    *("close to ", "some ", "just under ", "just over ", "~"),
)
_ABOVE, _BELOW = ("over ", "more than "), ("under ", "less than ", "fewer than ")
_ISO_TIME = re.compile(r"T(?<=\dT)(?=\d\d:)")
_RANGE = re.compile(r" ?(?:-|–|to|and|or) ?")

QUANTITY_WORDS = stem_set(" ".join([*SMALL_NUMBERS, *ORDINALS, *SCALES, *MONTHS, *UNITS, *PERIODS]))
"""Stems that are compared as part of a quantity, and so not as words."""
QUANTITY_WORDS |= stem_set("noon midday midnight pm p")
QUANTITY_WORDS -= stem_set("may us per")
MARKS = stem_set(" ".join([*SMALL_NUMBERS, *ORDINALS, *SCALES, *MONTHS]))
MARKS |= stem_set("noon midday midnight com org net io gov edu http https www")
MARKS |= {NUMBER} | stem_set("minute hour day week fortnight month year decade")
"""A sentence with none of these stems, and no @ or placeholder, has no quantity."""


_TIME_WORDS = stem_set("noon midday midnight pm")
_DURATION_WORDS = stem_set("minute hour day week fortnight month year decade")
_WORDS_FOR_MONTH, _WORDS_FOR_NUMBER = (
    {value: stem_set(" ".join(w for w in table if table[w] == value)) for value in table.values()}
    for table in (MONTHS, SMALL_NUMBERS | ORDINALS | SCALES)
)


def find_quantities(sentence: str) -> list[Quantity]:
    text = (_ISO_TIME.sub(" ", sentence) if ":" in sentence else sentence).lower()
    cased = sentence if len(sentence) == len(text) else text
    found: list[Quantity] = []
    position = 0
    while match := _QUANTITY.search(text, position):
        new = list(_read(match, cased))
        if new and found and _RANGE.fullmatch(text, found[-1].end, new[0].start):
            _share_unit(found[-1], new[0])
        found += new
        position = max(match.end(), new[-1].end if new else 0)
    return found


def _share_unit(first: Quantity, second: Quantity) -> None:
    """As in "3 to 5 days" and "$5-10"."""
    if first.measure == "year" and not second.measure and second.values[0] < 100:
        second.values += (first.values[0] // 100 * 100 + second.values[0],)
        return
    bare, full = (second, first) if first.measure in MONEY else (first, second)
    if not bare.measure and full.is_amount and full.measure not in ("year", "ordinal"):
        bare.measure, bare.size = full.measure, full.size


def _read(match: re.Match[str], cased: str) -> Iterator[Quantity]:
    kind, text, (start, end) = match.lastgroup, match[0], match.span()
    if kind in LITERALS:
        bare = re.sub(r"^https?://|www\.|^\[[a-z]+|[\W_]", "", text)
        # Without a capital, "top-10" and "mid-2020" are prose.
        if kind == "contact" or not (cased[start:end].islower() and re.match(r"[a-z]+-", text)):
            yield Quantity(start, end, str(kind), literal=bare)
    elif kind in ("iso", "slashed"):
        a, b, c = map(int, re.findall(r"\d+", text))
        dates = (b * 100 + c,) if kind == "iso" else (a * 100 + b, b * 100 + a)
        yield Quantity(start, end, "date", dates)
        yield Quantity(start, end, "year", (a,) if kind == "iso" else (c, c + 2000, c + 1900))
    elif kind == "date":
        yield from _date(text, cased, start, end)
    elif kind == "time":
        yield Quantity(start, end, "time", _minutes(text))
    elif kind == "ordinal":
        yield Quantity(start, end, "ordinal", (ORDINALS[text],), spelt=True)
    elif kind != "name":
        yield _amount(match)


def _date(text: str, cased: str, start: int, end: int) -> Iterator[Quantity]:
    parts = re.findall(r"\d+|[a-z]+", text)
    month = next(MONTHS[part] for part in parts if part in MONTHS)
    day = sum(
        int(part) if part.isdigit() else ORDINALS.get(part) or SMALL_NUMBERS.get(part, 0)
        for part in parts
    )
    # "May" and "march" are also verbs.
    is_verb = ("may" in parts or "march" in parts) and cased[start:end].islower()
    if day and not (is_verb and parts[0] != "may" and parts[0] != "march"):
        yield Quantity(start, end, "date", (month * 100 + day,))
    elif day:
        yield Quantity(start, end, "", (day,))
    elif not is_verb and (len(text) > 3 or (text == "may" and start > 0)):
        yield Quantity(start, end, "date", (month * 100,))


def _minutes(text: str) -> tuple[float, ...]:
    if text[0].isalpha():
        return (0,) if text == "midnight" else (720,)
    hour, minute, *_ = *map(int, re.findall(r"\d+", text)), 0
    if "m" in text:
        return ((hour % 12 + 12 * ("p" in text)) * 60 + minute,)
    if 0 < hour < 12 and text[0] != "0":
        return hour * 60 + minute, hour * 60 + minute + 720
    return (hour % 24 * 60 + minute,)


def _amount(match: re.Match[str]) -> Quantity:
    text, digits = match.string, match["digits"]
    suffix = _SUFFIX.match(text, match.end())
    assert suffix  # All of its parts are optional.
    scale_name, unit = suffix["scale"], suffix["unit"]
    currency = (match["currency"] or "").strip().removeprefix("us$") or (match["currency"] and "$")
    if scale_name == "m" and not currency:
        scale_name, unit = None, "m"
    scale = SCALES.get(scale_name) or SHORT_SCALES.get(scale_name, 1)
    measure, size = UNITS.get(currency or unit, ("", 1.0))
    if digits:
        values = _readings(digits)
    else:
        values = (_spelt(match["words"]) if match["words"] else 0.5 if "half" in match[0] else 1,)
    if suffix["ordinal"]:
        measure = "ordinal"
    elif not measure and scale == 1 and len(digits or "") == 4 and 1500 <= values[0] <= 2100:
        measure = "year"
    decimals = len(f"{values[0]:.6f}".rstrip("0").partition(".")[2]) if values[0] % 1 else 0
    slack = 0.5 * scale / 10**decimals
    hedged = measure != "year" and text.endswith(_HEDGES, 0, match.start())
    if hedged:
        slack = max(slack, 0.13 * values[0] * scale)
    elif measure == "year" and text.startswith(("s", "'s"), match.end()):
        slack = 9
    if scale != 1:
        values = tuple(value * scale for value in values)
    per = PERIODS.get(suffix["per"])
    bound = text.endswith(_ABOVE, 0, match.start()) - text.endswith(_BELOW, 0, match.start())
    span = match.start(), suffix.end()
    return Quantity(*span, measure, values, "", size, slack, per, not digits, hedged, bound)


def _readings(digits: str) -> tuple[float, ...]:
    """A comma or a point may part thousands or decimals."""
    if digits.isdecimal():
        return (float(digits),)
    *groups, last = re.split(r"\D", digits)
    marks = re.findall(r"\D", digits)
    whole, decimal = float("".join(groups) + last), float(f"{''.join(groups)}.{last}")
    if len(last) != 3 or len(set(marks)) > 1 or not groups[0].strip("0"):
        return (decimal,)
    if marks == ["."]:
        return decimal, whole
    return (whole,)


def _spelt(text: str) -> float:
    total = current = 0.0
    for word in re.split(r"[- ]", text):
        if word not in SCALES:
            current += SMALL_NUMBERS.get(word, 0)
        elif SCALES[word] < 1000:
            current = (current or 1) * SCALES[word]
        else:
            total, current = total + (current or 1) * SCALES[word], 0
    return total + current
