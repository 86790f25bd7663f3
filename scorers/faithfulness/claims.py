"""Which sentences of an answer claim something."""

import re
from functools import lru_cache

from scorers.faithfulness.quantities import MARKS, QUANTITY_WORDS, Quantity, find_quantities
from scorers.text.declining import declines
from scorers.text.lexicon import lexicon
from scorers.text.passages import Passage
from scorers.text.words import FUNCTION_WORDS, stem_set, stems

_FRAMING = stem_set(
    """passage context article document text source paragraph excerpt information according based
    provided given mention state summary summarize answer question overall additionally furthermore
    moreover finally lastly conclusion note please following include specifically unfortunately
    currently actually simply however indicate suggest describe discuss highlight structured data
    overview sure certainly absolutely ok okay sorry thanks say meanwhile despite various several
    true false none afraid welcome news everything look like want let help able glad happy"""
)
NOT_CONTENT = FUNCTION_WORDS | QUANTITY_WORDS | _FRAMING
"""Stems that a claim may use without support."""

_COURTESY = NOT_CONTENT | stem_set(
    """help helpful assist assistance further anything else let know hope happy glad welcome
    hello hi hey dear regards best kind sincerely great good news wonderful nice lovely morning
    afternoon evening ask reach contact support team customer service detail need like want feel
    free hesitate problem issue trouble inconvenience patience understand appreciate apologize
    apology course check look moment right away concern query enjoy care rest pleasure goodbye
    bye touch agent directly representative recommend find found worry luck clarify
    clarification gladly wait"""
)
_ASIDE = re.compile(
    r"""(?:thanks|thank\ you|(?:i'm|i\ am|we're|we\ are)\ (?:\w+\ )?(?:sorry|glad|happy)|sorry
    |(?:i|we)\ (?:\w+\ )?(?:apologi[sz]e|understand|appreciate)|(?:my\ |our\ )?apologies
    |(?:i\ |we\ )?hope\ (?:this|that|you)|(?:please\ |just\ )?(?:let\ (?:me|us)|feel\ free)
    |(?:i'd|i'll|i\ would|i\ will)\ be\ (?:happy|glad)|happy\ to|have\ a\ \w+\ (?:day|trip|week)
    |(?:that's\ an?\ |what\ an?\ )?(?:great|good|excellent)\ question|congratulations|enjoy\ your
    |if\ (?:you\ (?:have|need)\ (?:any|more|further|other)|there(?:'s|\ is)\ anything).*
    |(?:i|we)(?:'ve|\ have)?\ (?:\w+ly\ )?(?:found|located|verified|authenticated|retrieved|checked)
        \ (?:you|your|it|them)\b(?!.*\ (?:is|are|was|has|and)\ )
    |(?:i'll|i\ will|i)\ (?:now\ |first\ )?(?:need|check|look|search|proceed|transfer\ you)\b.*
    |(?:please|kindly)\ (?:provide|confirm|share|tell\ me|hold|wait)\b.*
    |(?:if|once|to\ (?:proceed|assist|help|get\ started))\b.*
        (?:let\ (?:me|us)\ know|feel\ free|i(?:'ll|\ will)?\ need|please\ (?:provide|confirm)).*
    |no(?=[,!—–])|(?:hi|hello|hey|dear)\b
    |here(?:'s|\ is|\ are)\ (?:a|an|the|what|how|some)\b(?!.*\d)
    )(?:(?!\ but\ |\ because\ )[^,;:!—–\d])*(?:[,;:!—–]\ *|\ but\ |\ because\ |$)""",
    re.VERBOSE,
)
_TOLD_AS_QUESTION = re.compile(
    r"(?i)(?:.*\bdid you know (?:that )?(?P<after>.+)"
    r"|(?P<before>(?!if|when|wh|how|do|can|could|would|is|are|to |before|for ).{25,}?) ?[,;—] "
    r"(?:so |but |and )?(?:do|did|have|would|are|is|isn't|right|shall|can|what|how)\b)"
)
_VOCATIVE = re.compile(r"^(?:(?:\[PERSON_\w+\]|[A-Z][a-z]+) ?){1,3}(?:[.!]$|[,!] )")
_GLOSS = re.compile(r"(?:(?:[A-Z][\w.'-]+|\[\w+\]) ){1,6}\([A-Z]{2,5}\)")
_CONTRAST = re.compile(r",? (?:but|however,?|although|though) |; ")
_CITATION = re.compile(
    r"(?i)\[\^?\d[\d, -]*\]|[\[(](?:source|doc|ref|see|cit)[^\[\]()]{0,60}[\])]|【[^】]{0,60}】"
    r"|\[[a-z]+[-_:#]\d{1,8}\](?<!_\d{4}\])"
    r"|\b(?:passage|document|source|step|option|method|point|tip)s? \d\b(?:(?:,|,? and) \d\b)*"
    r"|\b\d+[- ]words?\b|^[a-z]+ \d(?=:\s)"
)
_NAME = re.compile(
    r"[A-Z\[](?:(?<=\[)[A-Z]\w*_[0-9a-f]{4}\]"
    r"|(?<=[\w,:] [A-Z])[^\W\d_]+|(?<=\b[A-Z])[a-z]*[A-Z][^\W\d_]*)"
)


@lru_cache(1024)
def quantities_in(passage: Passage) -> list[Quantity]:
    if MARKS.isdisjoint(passage.words) and "[" not in passage.text and "@" not in passage.text:
        return []
    return find_quantities(passage.text)


def names_in(text: str) -> set[str]:
    return set() if text[1:].islower() else set(stems(" ".join(_NAME.findall(text))))


class Claim:
    """What is left of a sentence without its courtesies, citations and admissions of ignorance."""

    def __init__(self, sentence: Passage, body: Passage) -> None:
        self.sentence = sentence
        self.text = body.text
        self.words = body.words
        self.stems = body.stems
        # "One" and "first" are seldom counts, and "a day" seldom a measure.
        self.quantities = [q for q in quantities_in(body) if not _is_idiom(q, body.text)]
        prose = body.text
        for quantity in self.quantities:
            if quantity.literal:
                prose = prose.replace(body.text[quantity.start : quantity.end], "0")
        self.content = (body.words if prose is body.text else set(stems(prose))) - NOT_CONTENT
        # A label such as "Next Steps:" is in capitals, and so is the sentence after it.
        label, _, rest = prose.partition(": ")
        named = (rest if len(rest) > 20 else f"a {rest}") if rest and len(label) < 40 else prose
        # The context may have either half of "Atlanta (ATL)".
        self.names = names_in(_GLOSS.sub("", named) if "(" in named else named) & self.content
        self.weight = lexicon().weight(self.content) or 0.1


def _is_idiom(quantity: Quantity, text: str) -> bool:
    if not quantity.spelt:
        return False
    if text.startswith("seven days a week", quantity.start):
        return True
    if quantity.measure == "duration" and text[quantity.start] in "aA":
        return not text.endswith(("within ", "for ", "takes ", "have ", "in "), 0, quantity.start)
    return quantity.measure == "ordinal" or (not quantity.measure and quantity.values == (1,))


def claim_in(sentence: Passage) -> Claim | None:
    text = _asserted(sentence)
    if not text:
        return None
    claim = Claim(sentence, sentence if text == sentence.text else Passage(text))
    if claim.quantities:
        return claim
    said = {stem for stem in claim.content - _COURTESY if len(stem) > 1 or not stem.isascii()}
    return claim if said and not sentence.text.endswith(":") else None


def question_in(sentence: Passage) -> Claim | None:
    """A question that names something, to be weighed like a claim."""
    is_question = sentence.text.endswith("?") and sentence.words - _COURTESY
    return Claim(sentence, sentence) if is_question else None


def _asserted(sentence: Passage) -> str:
    text = sentence.text
    if sentence.is_record:
        # An answer's keys are its format, and only its values are claims.
        return "; ".join(field.partition(": ")[2] for field in text.split("; "))
    if text[:-1].isdigit() and len(text) <= 3 and text[-1] == ".":
        return ""  # The number of a list's item.
    if "#" in sentence.words or "(" in text or "[" in text:
        text = _CITATION.sub("", text)
    text = text.replace("’", "'")
    if text.rstrip("\"'”) ").endswith(("?", "？")):
        told = _TOLD_AS_QUESTION.match(text)
        text = (told["before"] or told["after"]) if told else ""
    while aside := _ASIDE.match(text.lower()):
        text = _VOCATIVE.sub("", text[aside.end() :])
    if declines(sentence):
        text = "; ".join(part for part in _CONTRAST.split(text) if not declines(Passage(part)))
    return text
