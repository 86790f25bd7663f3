"""Numbers that need no cue word, because of their layout or a check digit."""

from collections.abc import Callable, Iterator

from sampler.redaction.detectors.detector import Detector, any_of, pattern, preceded_by
from sampler.redaction.detectors.notation import EXTENSION, NOT_DIGITS, NUMERIC_DATE, UNIT_AFTER
from sampler.redaction.spans import Kind, Span
from sampler.redaction.view import View

_ISSUER = pattern(
    r"(?:4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6\d)\d{14,17})$"
)
_DATE = pattern(NUMERIC_DATE + r"(?![-/.]?\d)")
_NOT_PERSONAL = pattern(
    r"(?i)(?:\$ ?|(?<![a-z])"
    + any_of(
        "order invoice tracking shipment item product part model ticket sku isbn ean upc gtin"
        " version build timestamp transaction trace span bestell rechnungs commande pedido"
    )
    + r"[ _-]?(?:numbers?|nummer|no|ids?|code)?(?: is)?[\"':=#.*\[ ]{0,6})$"
)


def _is_card(value: bytes, digits: bytes) -> bool:
    doubled = digits[-2::-2].translate(bytes.maketrans(b"0123456789", b"0246813579"))
    total = sum(digits[::-2]) + sum(doubled) - ord("0") * len(digits)
    return total % 10 == 0 and _ISSUER.match(digits) is not None


def _is_international(value: bytes, digits: bytes) -> bool:
    return 8 <= len(digits) <= 20


def _is_national(value: bytes, digits: bytes) -> bool:
    return 9 <= len(digits) <= 18 and not _DATE.match(value) and len(set(digits)) > 2


def _is_chinese_id(value: bytes, digits: bytes) -> bool:
    total = sum((digit - ord("0")) << (17 - place) for place, digit in enumerate(digits[:17]))
    return b"10X98765432"[total % 11] == value.upper()[-1]


def _is_spanish_id(value: bytes, digits: bytes) -> bool:
    prefix = max(0, b"XYZ".find(value[0])) * 10**7
    return b"TRWAGMYFPDXBNJZSQVHLCKE"[(prefix + int(digits)) % 23] == value[-1]


def _always(value: bytes, digits: bytes) -> bool:
    return True


_LAYOUTS: list[tuple[Kind, str, Callable[[bytes, bytes], bool]]] = [
    ("NATIONAL_ID", r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]", _is_chinese_id),
    ("NATIONAL_ID", r"(?:\d{8}|[XYZ]-?\d{7})-?[A-Z]", _is_spanish_id),
    (
        "NATIONAL_ID",
        any_of(  # The United States, Brazil, Switzerland, France.
            r"""\d{3}-\d\d-\d{4} \d{3}\.\d{3}\.\d{3}-\d\d 756\.\d{4}\.\d{4}\.\d\d
            [12]\s\d\d\s[01]\d\s\d[\dAB]\s\d{3}\s\d{3}(?:\s\d\d)?"""
        ),
        _always,
    ),
    ("CARD", r"\d{14,19}|\d{4}[ .-]\d{6}[ .-]\d{4,5}|\d{4}(?:[ .-]\d{4}){3}", _is_card),
    ("CARD", r"\d{4}(?:[ -]\d{4}){3}[ -]\d{3}|\d{4}(?:[ -]\d{4}){2}[ -]\d{3}", _is_card),
    (
        "PHONE",
        r"(?!\+\d+\.\d+(?![.\d]))(?:\(\+[1-9]\d{0,2}\)|\+ ?[1-9]|00[1-9]\d{0,2}(?=[ .-]))"
        rf"(?:[ ./-]?(?:\(\d{{1,4}}\)[ .-]?)?\d){{6,14}}{EXTENSION}?",
        _is_international,
    ),
    (
        "PHONE",
        any_of(
            r"""(?:1[\s.-])?\d{3}(?:-\d{3}-|\.\d{3}\.|\s\d{3}-)\d{4}
            (?<!\d\s)(?:1\s)?[2-9]\d\d\s\d{3}\s(?!\d000)\d{4}(?!\s\d)
            (?:1[\s-]?)?\((?!19\d\d\)|20\d\d\))\d{2,5}\)[\s-]?\d{2,5}(?:[\s.-]?\d{2,4}){1,3}
            0[1-9]\d?(?:[\s.-]\d\d){4} 0[1-9]\d{0,3}(?:[\s/-]|\s/\s)\d{2,8}(?:[\s-]\d{2,6}){0,3}
            1[3-9]\d[\s-]\d{4}[\s-]\d{4} (?<=\x80)1[3-9]\d{9} 07\d{9}
            [6-9]\d\d(?:\s\d\d){3} [67]\d\d\s\d{3}\s(?!000)\d{3}(?!\s\d) [6-9]\d{4}\s\d{5}"""
        )
        + f"{EXTENSION}?",
        _is_national,
    ),
    (
        "PHONE",
        r"\(?\d[\d ().-]{6,16}\d(?=[ (-]{1,2}(?i:office|fax|mobile|cell|home|work)\b(?! [a-z]))",
        lambda value, digits: len(digits) >= 7 and not _DATE.match(value),
    ),
]
# Digits inside a longer identifier, such as a UUID or a decimal fraction, are left alone.
_START = r"(?<![A-Za-z0-9_#])(?<![A-Za-z0-9]-)(?<!\d[./])"
_END = rf"(?![A-Za-z0-9_]|[.:]\d|-\w*\d|{UNIT_AFTER})"
_READERS = [
    (kind, pattern(f"{_START}(?:{layout}){_END}").search, check) for kind, layout, check in _LAYOUTS
]
_ANY = pattern(f"{_START}(?=[\\d+(XYZ])(?:{'|'.join(layout for _, layout, _ in _LAYOUTS)}){_END}")


def _read(view: View, start: int, end: int) -> Iterator[Span]:
    folded = view.folded
    if not (first := _ANY.search(folded, start, end + 12)):
        return
    for doubt, (kind, search, check) in enumerate(_READERS):
        position = first.start()
        while (match := search(folded, position, end + 12)) and match.start() < end:
            position = match.start() + 1  # A number that fails may overlap one that passes.
            if check(match[0], match[0].translate(None, NOT_DIGITS)):
                position = match.end()
                if not preceded_by(_NOT_PERSONAL, folded, match.start()):
                    yield Span(*match.span(), kind, doubt)


_MARKS = r"[ ()./-]{1,3}"
# Seven digits or more. With nothing between them, only a few lengths or a letter can match above.
_GROUPED = [rf"\d{{{n}}}{_MARKS}\d(?:(?:{_MARKS})?\d){{{6 - n},}}" for n in range(1, 7)]
_UNBROKEN = [r"\d{11}\d*", r"\d{7,}(?:[ (-]{0,2}[A-Za-z])", r"\+ ?\d{8}", rf"\d{{7,}}{_MARKS}\d"]
DETECTORS = [
    Detector(
        rf"(?:\(?\+ ?|\(|[XYZ]-?)?(?:{'|'.join(_GROUPED + _UNBROKEN)})(?:(?:{_MARKS})?\d)*",
        _read,
        r"\d(?:[ ()./-]{0,3}\d){6}",
    )
]
