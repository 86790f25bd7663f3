"""How dates, amounts and phone extensions are written."""

from sampler.redaction.detectors.detector import any_of

NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,5})"

MONTHS = [
    "jan(?:uary?|vier)?|enero|gennaio|janeiro",
    "feb(?:ruary?|rero|braio)?|fevrier|fevereiro",
    "mar(?:ch|z|s|zo|co)?|maart",
    "apr(?:ile?)?|a[vb]ril",
    "ma[yi]o?|maggio|mei",
    "jun(?:e|io?|ho)?|juin|giugno",
    "jul(?:y|io?|ho)?|juillet|luglio",
    "aug(?:ust)?|aout|agosto",
    "sep(?:t|tember|ti?embre)?|settembre|setembro",
    "o[ck]t(?:ober|[ou]bre)?|ottobre|outubro",
    "nov(?:ember|i?embr[eo])?",
    "de[cz](?:ember|embr[eo])?|dici?embre",
]
MONTH = f"(?i:{'|'.join(MONTHS)})"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er|\.)?"
_DAY_NUMBER = r"(?:[0-2]?\d|3[01])"
NUMERIC_DATE = (
    r"(?:(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d"
    rf"|{_DAY_NUMBER}[-/.]{_DAY_NUMBER}[-/.](?:19|20)?\d\d)"
)
DATE = (
    rf"(?:{NUMERIC_DATE}|\d{{4}} ?\x80[01]?\d\x80[0-3]?\d\x80"
    rf"|{_DAY}[ -]?(?:of |de )?{MONTH}\b\.?(?:,?[ -](?:de )?(?:\d{{4}}|\d\d\b))?"
    rf"|{MONTH}\b\.?[ /-](?:the )?{_DAY}(?:,?[ /-]\d{{4}})?)"
)
UNIT_AFTER = (
    r" ?(?:[%$]|(?i:"
    + any_of(
        "usd eur gbp chf dollars? euros? pounds? cents? [kmgt]i?b bytes ms seconds? minutes? hours?"
        " days? weeks? months? years? times tokens points miles km kg items units people users"
        " rows characters digits requests am pm"
    )
    + r")\b)"
)
"""What follows an amount, and not an identifier."""
