"""Street addresses. The street, the unit, the postcode and each word of the town get a span each,
so that an address has the same placeholders in one line as in the fields of a record.
"""

from collections.abc import Iterable, Iterator

from sampler.redaction.detectors.detector import MONTH, UNIT_AFTER, Detector, any_of, pattern
from sampler.redaction.spans import Span
from sampler.redaction.view import View

_NUMBER = r"\d{1,6}[A-Za-z]?(?:[-/]\d{1,4}[A-Za-z]?)?"
_NUMBERS = rf"\b(?:{_NUMBER} ){{1,2}}"
_CAPITAL = r"(?:[A-Z][A-Za-z'-]*|[A-Z][a-z]{0,2}\.|\d{1,3}(?:st|nd|rd|th))"
_PARTICLE = any_of(
    "de del della dei des du da das do dos di la las le les los el y van von der nad"
)
_WORD = rf"(?:{_PARTICLE} |[dl]'){{0,2}}{_CAPITAL}"
_COMPASS = r"(?:[NS][EW]?|[EW]|North|South|East|West)"

# Street types, by where they stand.
_AFTER = any_of(
    "Street St Avenue Ave Av Road Rd Boulevard Blvd Lane Ln Drive Dr Court Ct Way Place Pl Terrace"
    " Circle Cir Close Crescent Square Sq Parkway Pkwy Highway Hwy Trail Trl Loop Plaza Alley Pike"
    " Turnpike Expressway Freeway Mews Quay Parade Gardens Grove Row Broadway Str"
)
_LANDSCAPE = any_of(
    "Branch Bridge Brook Burg Bypass Canyon Cape Causeway Cliff Common Corner Cove Creek Crest"
    " Crossing Crossroad Curve Dale Dam Divide Estate Extension Fall Ferry Field Flat Ford Forest"
    " Forge Fork Fort Garden Gateway Glen Green Harbor Haven Height Hill Hollow Inlet Island Isle"
    " Junction Knoll Lake Land Landing Light Lock Lodge Manor Meadow Mill Mission Motorway Mount"
    " Mountain Neck Orchard Oval Overpass Park Passage Path Pine Plain Point Port Prairie Radial"
    " Ramp Ranch Rapid Rest Ridge River Route Run Shoal Shore Skyway Spring Spur Station Stream"
    " Summit Throughway Trace Track Tunnel Underpass Union Valley Via Viaduct View Village Ville"
    " Vista Walk Wall Well Court Circle Drive Road Street Square Grove Center Key Rue"
)
_BEFORE = any_of(
    r"[Rr]ue [Aa]venue [Aa]v\. [Bb]oulevard [Bb]d\.? [Cc]hemin [Ii]mpasse [Aa]llee [Qq]uai"
    r" [Cc]alle C/ [Aa]venida Avda\. [Pp]aseo Plaza Camino Carrer Carretera Carrera Ronda Pasaje"
    r" Glorieta Rambla Urbanizacion Callejon Cuesta Via Viale Vicolo Piazza Piazzale Corso Strada"
    r" Largo Rua Travessa Praca Alameda Estrada Rodovia [Uu]l\. [Uu]lica al\. Jalan Jl\."
)
_JOINED = any_of(
    r"stras+e str\.? weg gasse platz allee damm ufer straat laan plein gracht kade dreef steeg vej"
    " gade strade vagen gatan veien vegen gata katu tie kuja polku braut vegur"
)
_BETWEEN = any_of(r"Stras+e Str\.? Weg Gasse Platz Allee Ring u\. utca utja ut ter rkp\. tee vei")
_FLAT = r"(?i:apt|apartment|suite|ste)"
_UNIT_TYPE = rf"(?:{_FLAT}|(?i:unit|flat|floor|room|bldg|building|piso|puerta|app?to|depto))"
UNIT = rf"(?:{_UNIT_TYPE}\b\.? ?#?|# ?)(?:\d{{1,5}}-?[A-Za-z]?|[A-Z]-?\d{{0,4}})\b"
_BREAK = r"(?:,? ?\r?\n[ >,]{0,8}|,? {1,2})"

POSTCODE = any_of(
    r"""(?i:[A-Z]{1,2}\d[A-Z\d]?\s?\d[A-Z]{2}|[A-Z]\d[A-Z]\s?\d[A-Z]\d) \d{4}\s?[A-Z]{2}\b
    \d{4,5}-\d{3,4} \d\d-\d{3} \d{3}-\d{4} \d{3}\s\d\d\b \d{4,6}"""
)
STREET_TYPE = pattern(rf"(?i)\b(?:{_AFTER}|{_UNIT_TYPE}|{_COMPASS})\b|(?<=str)as+e\b")
"""The words that are spelled out in one copy of an address and shortened in the next."""

_PLACE = rf"(?>(?!{UNIT}){_WORD}(?: \(?(?!{UNIT}|{POSTCODE}){_WORD}\)?){{0,3}})(?!\w|\*{{0,2}}:)"
_NO_LINK = "(?<! and)(?<! for)(?<! the)(?<! zip)(?<!code)(?<!order)"
_TAIL = pattern(
    rf"(?: {_COMPASS}\b(?! [A-Z][a-z]))?(?P<units>(?:\.?{_BREAK}{UNIT}){{0,3}})"
    rf"(?P<town>(?:\.(?=,))?(?:{_BREAK}(?:{_PLACE}|[a-z]{{3,20}}+(?=,|\n| \d{{5}}\b){_NO_LINK})){{0,4}}?"
    rf"{_BREAK}(?!(?:19|20)\d\d\b(?! ?[A-Z]{{2}}\b)){POSTCODE}(?![\w]|[.,:/-]\d|{UNIT_AFTER})"
    rf"|(?<=\d)(?:(?:,? |\n )(?!I\b|{MONTH}\b){_PLACE}){{1,3}}(?=[.?!\n]|$))?"
)
_UNITS = pattern(UNIT)
_TOWN_PART = pattern(rf"{POSTCODE}\b|[A-Za-z]+")
_FIELD_BREAK = pattern(rf"\s*[,\n]\s*|\s+(?={UNIT})")


def _with_tail(folded: bytes, start: int, end: int) -> Iterator[Span]:
    tail = _TAIL.match(folded, end, end + 200)
    assert tail is not None
    yield Span(start, tail.start("units"), "ADDRESS", 10)
    for unit in _UNITS.finditer(folded, *tail.span("units")):
        yield Span(*unit.span(), "ADDRESS", 10)
    if tail["town"]:
        for part in _TOWN_PART.finditer(folded, *tail.span("town")):
            yield Span(*part.span(), "ADDRESS", 10)


def address_parts(folded: bytes, start: int, end: int) -> Iterator[Span]:
    """Splits what a field says is an address."""
    first_break = _FIELD_BREAK.search(folded, start, end)
    street_end = first_break.start() if first_break else end
    yield Span(start, street_end, "ADDRESS", 10)
    for part in _FIELD_PART.finditer(folded, street_end, end):
        yield Span(*part.span(), "ADDRESS", 10)


_FIELD_PART = pattern(rf"{UNIT}|{POSTCODE}\b|[A-Za-z0-9\x80\x81]+")


def _street(anchor: str, hint: str, skip: str = "", unless: str = "(?!)") -> Detector:
    """`skip` is a cue at the start of the anchor, and `unless` is what no street holds."""
    cue, doubtful = pattern(skip).match, pattern(unless).search

    def read(view: View, start: int, end: int) -> Iterable[Span]:
        folded = view.folded
        if not (said := cue(folded, start, end)) or said.end() == end:
            return ()
        start = said.end()
        if cut := _STREET_END.search(folded, start + 1, end):
            end = cut.start()
        if _MID_NUMBER.match(folded, start):
            return ()
        found = doubtful(folded, start, end + 8)
        return () if found and found.start() < end else _with_tail(folded, start, end)

    return Detector(anchor, read, hint)


_STREET_END = pattern(
    rf"[\s,>]+{UNIT}|,\s+\d{{4,5}} [A-Z]|[,\n](?=[\sA-Za-z,.]+ [A-Z]{{2}} \d{{5}}$)(?<!Box)(?!\s*[AFD]PO)"
)
_MID_NUMBER = pattern(r"(?<=\d[.:])|(?<=\$)")
_NOT_A_NAME = (
    r"\b(?:[AP]M|[GT]B|USB|Hard|Flash|Google|Wheel|Supreme|The|In|On|At|To|For|And|Of|Best)\b"
    r"|\b(?:19|20)\d\d Wall |\bDr\.? (?!Apt|Suite|Ste|Unit)[A-Z][a-z]"
)
_SMALL_WORDS = (
    r"\b"
    + any_of(
        "the a an of on in to at by for and or per from down up off is are was this that my your"
        r" miles? minutes? mins? hours? days? years? km blocks? way lane(?=\s\w) [gt]b hard wheel"
    )
    + r"\b"
)
_HOME = (
    r"(?:\b(?i:address(?:es)?|street|adresse|anschrift|direccion|domicilio|indirizzo|endereco)"
    r"(?:\*\*)?(?: is:?| ist| lautet| es| est|:| :| *\|)(?:\*\*)?\s+(?:- )?"
    r"|\b(?i:lives?|living|resides?|residing|located|situated|wohne|wohnt|vivo|habite)"
    r" (?:at|on|in|en|au)(?: der)? |\b(?i:ship|shipped|deliver|delivered|moved) to )"
)
_AT = r"\b(?:at|to|on|in) "
_PHRASE = rf"{_WORD}(?: {_WORD}){{0,3}}"
_NOT_DATE = rf"\b{MONTH}\b|\b[AP]M\b|\b(?:UTC|GMT|[ECP][SD]?T)\b"
_CROSS_STREET = rf"(?:{_NUMBERS})?(?:{_BEFORE} |P\.O\. )?{_PHRASE}(?:\.? {_NUMBER})?"

DETECTORS = [
    _street(
        rf"{_NUMBERS}(?:(?:{_WORD} ){{1,4}}(?:{_AFTER}|{_AFTER.upper()})|Broadway"
        rf"|(?:{_COMPASS}\.? |County |State |US )?(?:Highway|Hwy|Route|Road) \d+)\b",
        rf" (?:{_AFTER}|{_AFTER.upper()}|Route)\b",
        unless=_NOT_A_NAME,
    ),
    _street(
        rf"\b\d{{3,5}} (?:{_CAPITAL} ){{1,2}}{_LANDSCAPE}s?\b",
        r"\d{3} [A-Z]",
        unless=rf"{_NOT_A_NAME}|\b(?:1[5-9]|20)\d\d |\b\d*00 ",
    ),
    _street(
        rf"{_NUMBERS}(?:[A-Za-z]+ |\d+(?:st|nd|rd|th) ){{1,3}}"
        r"(?:street|st|avenue|ave|road|rd|lane|boulevard|blvd|drive|crescent|terrace)\b",
        r" (?:street|st|avenue|ave|road|rd|lane|boulevard|blvd|drive|crescent|terrace)\b",
        unless=_SMALL_WORDS,
    ),
    _street(
        rf"\b(?:(?:{_NUMBER} )?{_NUMBER}(?: bis)?,? (?:{_BEFORE}|[Pp]lace|[Rr]oute|[Cc]ours) {_PHRASE}(?:,? {_NUMBER})?"
        rf"|{_NUMBER},? rue(?: {_PARTICLE}){{0,2}} [a-z'-]+(?: {_PHRASE})?"
        rf"|{_BEFORE} {_PHRASE},? (?:n[o\x82]\.? ?)?{_NUMBER})\b",
        rf"\b(?:{_BEFORE}|[Pp]lace|[Rr]oute|[Cc]ours) (?:[A-Z]|d|l)",
        unless=rf"{_NOT_DATE}|\d (?:avenue|place|route) [A-Z]{{1,2}}\b",
    ),
    _street(
        rf"(?:{_NUMBERS}|\b)(?:[A-Z][A-Za-z-]{{2,}}{_JOINED}|[A-Z][A-Za-z-]+[ -]{_BETWEEN}"
        rf"|[a-z]{{3,}}(?:stras+e|str\.|gasse|straat)) {_NUMBER}\b",
        rf"(?:{_JOINED}|{_BETWEEN}) \d",
        unless=r"\b(?:Brigade|Renegade|Christie|Sweetie|Scottie|Hattie|Mattie)\b",
    ),
    _street(
        rf"(?:{_NUMBERS}|\b)(?i:p\.? ?o\.? box|post office box|postbox|postfach|apartado) \d+"
        r"|\b(?:(?:PSC|Unit) \d{4},? Box \d{4}|(?:USS|USNS|USNV|USCGC) \w+),?\s+[AFD]PO A[AEP] \d{5}",
        r"(?i:box|postfach|apartado) \d|PO A[AEP]",
    ),
    # A street of any kind, known by a unit after it, a postcode and town, or a cue.
    _street(
        rf"\b(?:{_NUMBERS}(?:\S+ ){{0,4}}\S+|(?:{_WORD} ){{1,3}}{_NUMBER}\.?(?: {_PHRASE})?)"
        rf"{_BREAK}{_FLAT}\.? #?\d+[A-Za-z]?\b".replace(r"\S+", r"[\w.'/-]+"),
        rf"\b{_FLAT}\.? #?\d",
        unless=r"\b(?:the|an?|at|to|in|is|and|for|my|your|tests?|Creative|Office|Test) ",
    ),
    _street(
        rf"\b(?:{_PHRASE} {_NUMBER}, \d{{4,5}} [A-Z][a-z]"
        rf"|{_NUMBERS}{_PHRASE}\.?(?:, |\n){_PHRASE},? [A-Z]{{2}} \d{{5}}\b)",
        r"\d, \d{4,5} [A-Z]| [A-Z]{2} \d{5}",
        unless=_NOT_DATE,
    ),
    _street(r"\b(?:[Aa]pt\.?|Apartment) #?\d+[A-Za-z]?\b", r"\b(?:[Aa]pt\.?|Apartment) #?\d"),
    _street(
        rf"{_HOME}(?:{_NUMBERS}{_PHRASE}(?: {_NUMBER})?|{_PHRASE},? {_NUMBER})\b",
        _HOME,
        skip=_HOME,
        unless=rf"{_NOT_DATE}|[a-z],? (?:1[89]|20)\d\d\b",
    ),
    _street(
        rf"{_AT}\d{{2,5}} (?:\d{{1,5}} {_PHRASE}|{_PHRASE} \d{{1,4}})\b",
        rf"{_AT}\d+ [\dA-Z]",
        skip=_AT,
        unless=rf"{_NOT_DATE}|\b(?:19|20)\d\d\b|\b000\b|\b[A-Z]{{2,}}\b",
    ),
    _street(
        rf"\bthe corner of {_CROSS_STREET}(?: St\.)? and {_CROSS_STREET}",
        "the corner of",
    ),
    # Postcodes that stand alone.
    _street(
        r"[a-z], [A-Z]{2},? \d{5}(?:-\d{4})?\b",
        r", [A-Z]{2},? \d{5}",
        skip=r"[a-z], (?!ID|NO|PO|PR)[A-Z]{2},? ",
    ),
    _street(
        r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b",
        r"[A-Z\d] \d[A-Z][A-Z\d]\b",
        unless=r"\d(?:[GT]B|ST|ND|RD|TH|HP)\b",
    ),
]
