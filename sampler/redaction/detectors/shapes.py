"""Values whose shape gives them away: emails, keys, IP addresses, IBANs, handles."""

import ipaddress
from collections.abc import Callable, Iterable

from sampler.redaction.detectors.detector import Detector, any_of, pattern, preceded_by
from sampler.redaction.spans import Kind, Span
from sampler.redaction.view import View


def _whole(kind: Kind, anchor: str, hint: str | None = None) -> Detector:
    return Detector(anchor, lambda _, start, end: [Span(start, end, kind)], hint)


def _part(kind: Kind, anchor: str, value: str, hint: str | None = None) -> Detector:
    """`value` is matched where the anchor starts, and its group 1 is masked."""
    match = pattern(value).match

    def read(view: View, start: int, end: int) -> Iterable[Span]:
        found = match(view.folded, start, end + 32)
        return [Span(*found.span(1), kind, 1)] if found else []

    return Detector(anchor, read, hint)


def _checked(
    kind: Kind, anchor: str, check: Callable[[bytes, int, int], bool], hint: str | None = None
) -> Detector:
    def read(view: View, start: int, end: int) -> Iterable[Span]:
        return [Span(start, end, kind)] if check(view.folded, start, end) else []

    return Detector(anchor, read, hint)


_LOCAL = r"(?:[A-Za-z]')?\w[\w.+-]*"
_AT = r"(?: ?[(\[{<] ?(?i:at|arroba|@) ?[)\]}>] ?)"
_DOT = r"(?: ?[(\[{<] ?(?i:dot|punkt|punto|point|\.) ?[)\]}>] ?| (?i:dot|punkt|punto) )"
_SAID_AT = " (?i:at|arroba|arobase) "
_TOP_LEVEL = any_of("com org net edu gov io co uk de fr es it nl ca au in info me us ch eu")
_PROVIDER = any_of("gmail yahoo hotmail outlook icloud proton protonmail aol gmx")
_URL_LOGIN = pattern(r"://[\w.%+-]*:[^\s\"'/]*$")
_FILE = pattern(r"(?:@\dx\.(?:png|jpe?g|gif|webp|svg)|\.(?:service|socket|js|tgz))$")


def _is_email(folded: bytes, start: int, end: int) -> bool:
    if folded.startswith(b"git@", start) or preceded_by(_FILE, folded, end, 9):
        return False
    return not preceded_by(_URL_LOGIN, folded, start, 80)  # There it is a password and a host.


_VERSION = pattern(
    r"(?i)(?:\b(?:version|ver|v|release|build|firmware|section|oid)\W{0,4}|==|\w\.|(?-i:[A-Z][A-Za-z]+/))$"
)
_MORE_PARTS = pattern(r"\.\d")


def _is_ip(folded: bytes, start: int, end: int) -> bool:
    try:
        address = ipaddress.ip_address(folded[start:end].decode())
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or folded.startswith(b"255.", start):
        return False
    if address.version == 6:
        # Slices and scopes in code, such as a[1::2] and Face::add, parse as addresses.
        return end - start > 6 and not folded[start:end].replace(b":", b"").isalpha()
    return not _MORE_PARTS.match(folded, end) and not preceded_by(_VERSION, folded, start, 14)


def _iban(view: View, start: int, end: int) -> Iterable[Span]:
    """The longest run of groups that passes the check, since a short word may follow it."""
    groups = view.folded[start:end].replace(b"-", b" ").split(b" ")
    while len(code := b"".join(groups).decode()) >= 15:
        digits = "".join(str(int(char, 36)) for char in code[4:] + code[:4])
        if len(code) <= 34 and int(digits) % 97 == 1:
            return [Span(start, start + len(code) + len(groups) - 1, "IBAN")]
        groups.pop()
    return []


_KEYS = any_of(
    r"""(?:sk|pk|rk)[-_](?:live|test|proj|ant|or|lf|svcacct)[-_][\w-]{10,} sk[-_][\w-]*\d[\w-]{12,}
    sk-[A-Za-z0-9]{20,} (?:AKIA|ASIA)[A-Z0-9]{16}\b gh[pousr]_\w{20,} github_pat_\w{20,}
    glpat-[\w-]{16,} xox[a-z]-[\w-]{10,} xapp-[\w-]{16,} AIza[\w-]{30,} ya29\.[\w.-]{20,}
    (?:hf|gsk|r8|npm|whsec|shpat|shpss|dop_v1|lsv2_pt|lsv2_sk)_[A-Za-z0-9]{20,}\w*
    (?:xai|pplx|tvly|nvapi|pypi|GOCSPX)-[\w-]{28,} SG\.[\w-]{16,}\.[\w-]{16,}
    eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*[\w])* hooks\.slack\.com/services/[\w/]{20,}
    """
)
_KEY_STARTS = r"\b" + any_of(
    r"""[spr]k[-_] A[KS]IA AIza SG\. eyJ ya29 GOCSPX hooks\.s gh[pousr]_ github_pat glpat- xox[a-z]-
    xapp- hf_ gsk_ r8_ npm_ whsec_ shp[as][ts]_ dop_v1 lsv2_ xai- pplx- tvly- nvapi- pypi-"""
)
_CODE_WORDS = any_of(
    "param returns? property staticmethod classmethod dataclass override Override media import"
    " types? throws example deprecated Test Component Autowired Injectable keyframes abstractmethod"
    " wraps cache everyone here channel echo tool Bean Service Entity id context type"
)
_HEX = "[0-9A-Fa-f]"

DETECTORS = [
    _checked("EMAIL", _LOCAL + r"@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}", _is_email, r"\S@[\w-]+\."),
    _whole(
        "EMAIL",
        rf"\w[\w.+-]*(?:(?:{_DOT}| underscore )[\w+-]+){{0,3}}(?:"
        rf"(?:{_AT}| @ ?)(?:[\w-]+(?:{_DOT}|\.))+{_TOP_LEVEL}"
        rf"|(?:{_SAID_AT}|@)(?:[\w-]+{_DOT})+{_TOP_LEVEL}"
        rf"|{_SAID_AT}{_PROVIDER}\.{_TOP_LEVEL})\b",
        rf"{_AT}|{_DOT}| @ ?\w+\.|{_SAID_AT}{_PROVIDER}",
    ),
    _whole("SECRET", r"\b" + _KEYS, _KEY_STARTS),
    _whole(
        "SECRET",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
        r"(?:\s+(?:Proc-Type|DEK-Info|Version): [\w ,.-]+)*"
        r"(?:[\w+/=\s]*-----END [A-Z ]*-----|(?:\s*[\w+/=]{16,})*(?:\n[\w+/=]+$)?)",
        "PRIVATE KEY",
    ),
    _part(
        "SECRET",
        r"://[\w.%+@-]*:[^\s\"'/\x01\x02]+@",
        r"://([\w.%+@-]*+:(?![<{$*])[^\s\"'/\x01\x02]+)@",
        r"://[\w.%+@-]*:",
    ),
    _part(
        "SECRET",
        r"\b(?:[Bb]earer|Basic) [\w.~+/-]{12,}=*",
        r"\w+ (?![A-Z_]+\b(?![\d])|[A-Za-z][a-z_/.-]+(?![\w]))([\w.~+/-]*\w=*)",
        "[Bb]earer |Basic ",
    ),
    _checked("IP", r"\b\d{1,3}(?:\.\d{1,3}){3}\b", _is_ip, r"\d\.\d+\.\d+\.\d"),
    _checked(
        "IP",
        rf"\b{_HEX}{{1,4}}(?:::?{_HEX}{{1,4}}){{1,7}}(?:::|\b)",
        _is_ip,
        rf"{_HEX}::|:{_HEX}+:{_HEX}+:{_HEX}+:",
    ),
    _whole(
        "ACCOUNT",
        rf"\b{_HEX}{{2}}(?:(?::{_HEX}{{2}}){{5}}|(?:-{_HEX}{{2}}){{5}})\b",
        rf"[:-]{_HEX}{{2}}[:-]{_HEX}{{2}}[:-]{_HEX}{{2}}[:-]",
    ),
    Detector(
        r"\b[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{11,30}"
        r"|(?:[ -][A-Za-z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)\b",
        _iban,
        r"\b[A-Za-z]{2}\d\d[ -]?\w{4}",
    ),
    _whole(
        "NATIONAL_ID",
        r"\b"
        + any_of(
            r"""[A-CEGHJ-PR-TW-Z]{2}\s?\d\d\s?\d\d\s?\d\d\s?[A-D]
            [A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z] [A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z0-9]\d
            [A-Z]{3}P[A-Z]\d{4}[A-Z]"""
        )
        + r"\b",
        r"[A-Z]{2} ?\d\d",
    ),
    _whole(
        "ACCOUNT",
        r"\b(?:0x[0-9a-fA-F]{40}|bc1[a-z0-9]{25,60})\b",
        r"\b(?:0x|bc1)\w{8}",
    ),
    _part(
        "USERNAME",
        r"\B@\w[\w.]*",
        rf"(?<!\x01)@(?!{_CODE_WORDS}\b|\d+(?:[ap]m|x|k)?\b)"
        r"(\w{2,32}+(?:\.\w{1,32}+)?+)(?![(/]|\.\w|-\w+/|:\d)",
        r"\B@\w",
    ),
    _part(
        "USERNAME",
        r"(?:/Users|/home|linkedin\.com/in|\bu)/[\w.-]+",
        r".{1,16}?/(?!in/|(?i:user(?:name)?|ubuntu|app|runner|node|shared|public|index)\b)"
        r"(\w[\w.-]+\w)",
        r"/Users/|/home/|\.com/in/|\bu/",
    ),
]
