"""Finds street addresses by their street type, their unit, their postcode or a cue."""

from collections.abc import Iterable

from sampler.redaction.detectors.address_parts import (
    BREAK,
    CAPITAL,
    COMPASS,
    FLAT,
    PARTICLE,
    TYPE_AFTER,
    UNIT,
    WORD,
    with_tail,
)
from sampler.redaction.detectors.detector import Detector, any_of, pattern
from sampler.redaction.detectors.notation import MONTH
from sampler.redaction.spans import Span
from sampler.redaction.view import View

_NUMBER = r"\d{1,6}[A-Za-z]?(?:[-/]\d{1,4}[A-Za-z]?)?"
_NUMBERS = rf"\b(?:{_NUMBER} ){{1,2}}"

# More street types, by where they stand.
_LANDSCAPE = any_of(
    "Bend Pass Trafficway"
    " Branch Bridge Brook Burg Bypass Canyon Cape Causeway Cliff Common Corner Cove Creek Crest"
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
_BEFORE_OR_WORD = any_of(f"{_BEFORE} [Pp]lace [Rr]oute [Cc]ours Cour Voie Parc Promenade Cite")
_JOINED = any_of(
    r"stras+e str\.? weg gasse platz allee damm ufer straat laan plein gracht kade dreef steeg vej"
    " pfad steig steg brucke chaussee"
    " gade strade vagen gatan veien vegen gata katu tie kuja polku braut vegur"
)
_BETWEEN = any_of(r"Stras+e Str\.? Weg Gasse Platz Allee Ring u\. utca utja ut ter rkp\. tee vei")

_STREET_END = pattern(
    rf"[\s,>]+{UNIT}|,\s+\d{{4,5}} [A-Z]"
    r"|[,\n](?!\s*[AFD]PO)(?=[\sA-Za-z,.]{1,80} [A-Z]{2} \d{5}$)"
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
_ANY_WORD = r"[\w.'/-]+"
_AT = r"\b(?:at|to|on|in) "
_PHRASE = rf"{WORD}(?: {WORD}){{0,3}}"
_NOT_DATE = rf"(?<!del )\b{MONTH}\b|\b[AP]M\b|\b(?:UTC|GMT|[ECP][SD]?T)\b"
_CROSS_STREET = rf"(?:{_NUMBERS})?(?:{_BEFORE} |P\.O\. )?{_PHRASE}(?:\.? {_NUMBER})?"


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
        return () if found and found.start() < end else with_tail(folded, start, end)

    return Detector(anchor, read, hint)


DETECTORS = [
    _street(  # 221B Baker Street
        rf"{_NUMBERS}(?:(?:{WORD} ){{1,4}}(?:{TYPE_AFTER}|{TYPE_AFTER.upper()})|Broadway"
        rf"|(?:{COMPASS}\.? |County |State |US )?(?:Highway|Hwy|Route|Road) \d+)\b",
        rf" (?:{TYPE_AFTER}|{TYPE_AFTER.upper()}|Route)\b",
        unless=_NOT_A_NAME,
    ),
    _street(  # 8842 Willow Creek
        rf"\b\d{{3,5}} (?:{CAPITAL} ){{1,2}}{_LANDSCAPE}s?\b",
        r"\d{3} [A-Z]",
        unless=rf"{_NOT_A_NAME}|\b(?:1[5-9]|20)\d\d |\b\d*00 ",
    ),
    _street(  # 18 larch avenue
        rf"{_NUMBERS}(?:[A-Za-z]+ |\d+(?:st|nd|rd|th) ){{1,3}}"
        r"(?:street|st|avenue|ave|road|rd|lane|boulevard|blvd|drive|crescent|terrace)\b",
        r" (?:street|st|avenue|ave|road|rd|lane|boulevard|blvd|drive|crescent|terrace)\b",
        unless=_SMALL_WORDS,
    ),
    _street(  # 12 rue de la Paix, Calle Mayor 15
        rf"\b(?:(?:{_NUMBER} )?{_NUMBER}(?: bis)?,? {_BEFORE_OR_WORD} {_PHRASE}(?:,? {_NUMBER})?"
        rf"|{_NUMBER},? rue(?: {PARTICLE}){{0,2}} [a-z'-]+(?: {_PHRASE})?"
        rf"|{_BEFORE} {_PHRASE},? (?:n[o\x82]\.? ?)?{_NUMBER})\b",
        rf"\b{_BEFORE_OR_WORD} (?:[A-Z]|d|l)",
        unless=rf"{_NOT_DATE}|\d (?:avenue|place|route) [A-Z]{{1,2}}\b",
    ),
    _street(  # Hauptstraße 5, Berliner Str. 12
        rf"(?:{_NUMBERS}|\b)(?:[A-Z][A-Za-z-]{{2,}}{_JOINED}|[A-Z][A-Za-z-]+[ -]{_BETWEEN}"
        rf"|[a-z]{{3,}}(?:stras+e|str\.|gasse|straat)) {_NUMBER}\b",
        rf"(?:{_JOINED}|{_BETWEEN}) \d",
        unless=r"\b(?:Brigade|Renegade|Christie|Sweetie|Scottie|Hattie|Mattie)\b",
    ),
    _street(
        rf"(?:{_NUMBERS}|\b)(?i:p\.? ?o\.? box|post office box|postbox|postfach|apartado) \d+"
        r"|\b(?:(?:PSC|Unit) \d{4},? Box \d{4}|(?:USS|USNS|USNV|USCGC) \w+)"
        r",?\s{1,4}[AFD]PO A[AEP] \d{5}",
        r"(?i:box|postfach|apartado) \d|PO A[AEP]",
    ),
    # A street of any kind, known by a unit after it, a postcode and town, or a cue.
    _street(
        rf"\b(?:{_NUMBERS}(?:{_ANY_WORD} ){{0,4}}{_ANY_WORD}"
        rf"|(?:{WORD} ){{1,3}}{_NUMBER}\.?(?: {_PHRASE})?)"
        rf"{BREAK}{FLAT}\.? #?\d+[A-Za-z]?\b",
        rf"\b{FLAT}\.? #?\d",
        unless=r"\b(?:the|an?|at|to|in|is|and|for|my|your|tests?|Creative|Office|Test) ",
    ),
    _street(
        rf"\b(?:{_PHRASE} {_NUMBER}, \d{{4,5}} [A-Z][a-z]"
        rf"|{_NUMBERS}{_PHRASE}\.?(?:, |\n){_PHRASE},? [A-Z]{{2}} \d{{5}}\b)",
        r"\d, \d{4,5} [A-Z]| [A-Z]{2} \d{5}",
        unless=_NOT_DATE,
    ),
    _street(
        r"\b(?:[Aa]pt\.? #?|Apartment #?|(?:Test |Office )?Suite #?\d)\d+[A-Za-z]?\b",
        r"\b(?:[Aa]pt\.?|Apartment|Suite) #?\d",
        unless=r"Test|Office",
    ),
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
