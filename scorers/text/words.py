"""Text as a list of stems."""

import re
import unicodedata

from Stemmer import Stemmer

NUMBER = "#"
"""Stands for any word with a digit in it. Quantities are read apart."""

_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")
_WIDE_PUNCTUATION = re.compile(r"[^\x00-\x7f](?<!\w)")
_UNDERSCORE = re.compile(rb"_(?![0-9a-f]{4}\b)")
"""Any but that of a placeholder."""
# Lower case for letters and a space for punctuation, in one pass.
_FOLD = bytes(b if b > 127 or chr(b).isalnum() or b in b"_'" else 32 for b in range(256)).lower()
_CONTRACTIONS = (b"can't", b"can not"), (b"won't", b"will not"), (b"n't", b" not"), (b"'", b" ")
_LONGEST_WORD = 40
_CACHE_SIZE = 40_000

_IRREGULAR_FORMS = """
be am is are was were been; have has had; do does did done; go goes went gone; pay paid; say
said; buy bought; sell sold; send sent; take took taken; make made; give gave given; get got
gotten; come came; become became; begin began begun; break broke broken; bring brought; build
built; choose chose chosen; drive drove driven; eat ate eaten; fall fell fallen; feel felt;
fight fought; find found; fly flew flown; grow grew grown; hear heard; hold held; keep kept;
know knew known; lead led; lose lost; mean meant; meet met; rise rose risen; run ran; see saw
seen; shoot shot; sing sang sung; speak spoke spoken; spend spent; steal stole stolen; teach
taught; tell told; think thought; wear wore worn; unwear unworn; unpay unpaid; win won; write
wrote written; catch caught; die death dead; child children; man men; woman women; person
people; you u; color colour; center centre
"""
_BASE_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR_FORMS.split(";")) for form in forms
}


class _Stems(dict[bytes, str]):
    """Remembers each word's stem, since a look-up is many times faster than stemming."""

    _stem = Stemmer("english", 0).stemWord

    def __missing__(self, word: bytes) -> str:
        plain = word.decode()[:_LONGEST_WORD]
        if not plain.isascii():
            letters = unicodedata.normalize("NFKD", plain)
            plain = "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
        if plain.isalpha():
            plain = _BASE_FORMS.get(plain, plain)
            # UPS is no plural of "up".
            stem: str = plain if len(plain) == 3 and plain[-1] == "s" else self._stem(plain)
        elif "_" in plain:
            stem = f"[{plain.rpartition('_')[2]}]"  # Its type may differ with the words around it.
        else:
            stem = NUMBER
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = stem
        return stem


_stem = _Stems().__getitem__


def words(text: str) -> list[bytes]:
    """In lower case, with "not" spelt out. In scripts without spaces, each character is one."""
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", text.lower().replace("’", "'"))
        text = " ".join(_UNSPACED.split(text))
    folded = text.encode().translate(_FOLD).replace(b"cannot", b"can not")
    if "_" in text:
        folded = _UNDERSCORE.sub(b" ", folded)
    if "heck-" in text:
        folded = folded.replace(b"check in", b"checkin").replace(b"check out", b"checkout")
    if "'" in text:
        for short, full in _CONTRACTIONS:
            folded = folded.replace(short, full)
    return folded.split()


def stems(text: str) -> list[str]:
    """A placeholder is one stem: its digits, in brackets."""
    return list(map(_stem, words(text)))


def stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))


FUNCTION_WORDS = frozenset(NUMBER) | stem_set(
    """a an the this that these those there here it its itself i me my mine we us our ours you your
    yours yourself he him his himself she her hers herself they them their theirs themselves s t d
    m ll re ve be being have do will would shall should can could may might must of in on at to for
    from by with about as into onto over under up down out off through during before after between
    among within per via upon across around than then so such and or but nor if because since while
    although though however therefore thus also too very just only even still yet again both each
    every either any some all other another more most much many few which who whom whose what when
    where why how whether not no yes well now get etc e g"""
)
