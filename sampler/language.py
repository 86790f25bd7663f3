"""Which language a text is in."""

import re

import pycld2

_SAMPLE = 400
_LEAST_LETTERS = 16
"""Of Latin script. Fewer, and a product's name can pass for a language."""
# Placeholders, links, code and control characters say nothing, and CLD2 refuses the last.
_NOT_PROSE = re.compile(
    r"[\[`h\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
    r"(?:(?<=\[)[A-Z_]+_[0-9a-f]+\]|(?<=`)``.*?(?:```|$)|(?<=`)[^`\n]*`|(?<=h)ttps?://\S+|(?<![\[`h]))",
    re.DOTALL,
)
_ISO_639_1 = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}


def detect_language(text: str) -> str | None:
    """The ISO 639-1 code, or None when the text is too short or too mixed to tell."""
    prose = _NOT_PROSE.sub(" ", text[:_SAMPLE])
    try:
        reliable, _, ((_, code, percent, _), *_) = pycld2.detect(prose, isPlainText=True)
    except pycld2.error:
        return None
    code = _ISO_639_1.get(code, code)
    if not reliable or percent < 60 or len(code) != 2:
        return None
    if code != "en" and prose.isascii() and sum(map(str.isalpha, prose)) < _LEAST_LETTERS:
        return None
    return str(code)
