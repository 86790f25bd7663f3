"""Documents that an app pasted into its prompt, told apart from its instructions."""

import re
from functools import partial

_TAGS = (
    "documents?|docs?|contexts?|sources?|passages?|references|excerpts?|knowledge"
    "(?:_base)?|search_results?|retrieved_[a-z]+|document_content"
)
_TAG = re.compile(rf"<(/?)({_TAGS})(?:\s[^<>]{{0,300}})?>", re.IGNORECASE)
_NOUNS = (
    r"(?:context|documents?|sources?|passages?|excerpts?|references?|knowledge(?: base)?"
    r"|search results?|articles?|snippets?|kontext|contexte|contexto)"
)
_HEADING = re.compile(
    r"(?im)^[ \t#*=\[-]{0,12}(?:"
    # "Context:", "## Relevant documents"
    rf"(?:(?:relevant|retrieved|provided|supporting|reference|additional) ){{0,2}}{_NOUNS}"
    r"(?: information| material| #?\d+)?[ \t*=\]-]{0,12}(?::\**|$)"
    # "Context information is below.", "Answer using the following context:"
    rf"|(?P<lead>[^\n]{{0,300}}?(?:following (?:\w+ ){{0,3}}{_NOUNS}|{_NOUNS} (?:\w+ ){{0,2}}below)"
    r"\b[^\n]{0,300})(?=\n))"
)
_END = re.compile(
    r"(?im)^[ \t#*=\[-]{0,12}(?:(?:user(?:'s)? )?(?:question|query)|instructions?|rules|guidelines"
    r"|task|answer|(?:chat|conversation) history|(?:output|response) format|frage|pregunta)"
    r"[ \t*=\]-]{0,12}(?::|$)"
)
_CITED = re.compile(r"(?m)^\[(?:\d{1,3}|(?i:doc|source)[ \w-]{1,20})\] ")
_BREAK = re.compile(r"\n[ \t]*\n|\n[-=`\"]{3,}[ \t]*(?:\n|$)|\n(?=\[\w[ \w-]{0,24}\] )")
_QUESTION = re.compile(
    r"(?is)(?:^|\n)(?:user(?:'s)? )?(?:question|query): *(.+?)(?:\n+answer:\s*)?$"
)
_ORDER = re.compile(
    r"(?i)[\s*#\d.-]{0,8}(?:you(?: are|'re| will| must| should| help| work| have access)\b"
    r"|your (?:task|job|role|goal|name|internal)\b|given the\b|based (?:only )?on the\b"
    r"|if (?:you (?:do not|don't|cannot|can't|are unsure)|the (?:answer|context|user))\b"
    r"|(?:please )?(?:answer|respond|reply|cite|always|never|do not|don't|be|keep (?:it|the|your)"
    r"|use (?:only|the|three)|only (?:answer|use)|act as)\b|(?:i|i'm|i've|my|we're)\b)"
)
_INLINE_HEADING = re.compile(r"(?<=[.!]) (?=(?:Context|Documents|Sources): )")
_MENTION = re.compile(rf"(?i)\b{_NOUNS}\b")
_LEAST_CHARS = 25


def split_instructions(text: str, *, retrieved: bool = False) -> tuple[str, list[str]]:
    """Return a system prompt without its documents, and the documents.

    Unmarked paragraphs count only where a retriever is known to have supplied some.
    """
    rest, documents = _split(_INLINE_HEADING.sub("\n", text), retrieved)
    if documents:
        return rest, documents
    first, _, later = text.partition("\n\n")
    if retrieved and (documents := [each for each in _paragraphs(later) if not _ORDER.match(each)]):
        return "\n\n".join([first, *filter(_ORDER.match, _paragraphs(later))]), documents
    return text, []


def split_question(text: str, *, retrieved: bool = False) -> tuple[str, list[str]]:
    """The same for a user's message, which is often a template around the question."""
    body, _, last = text.rstrip().rpartition("\n")
    is_question = last.endswith(("?", "？")) and "</" not in last
    rest, documents = _split(body, retrieved) if is_question else _split(text, retrieved)
    if not documents:
        return text, []
    rest = f"{rest}\n{last}".strip() if is_question else rest
    labelled = _QUESTION.search(rest[-4000:])
    return labelled[1].strip() if labelled else rest, documents


def _split(text: str, retrieved: bool) -> tuple[str, list[str]]:
    for split in (_by_tags, _by_heading, partial(_by_citations, retrieved=retrieved)):
        rest, documents = split(text)
        if sum(map(len, documents)) >= _LEAST_CHARS:  # so not `Reference: AB-2291`
            return rest.strip(), documents
    return text, []


def _by_tags(text: str) -> tuple[str, list[str]]:
    """Take the outermost elements. A tag that is only mentioned is never closed."""
    opened: dict[str, re.Match[str]] = {}
    blocks: list[tuple[re.Match[str], re.Match[str]]] = []
    for tag in _TAG.finditer(text) if "</" in text else ():
        name = tag[2].lower()
        if not tag[1]:
            opened[name] = tag
        elif opening := opened.pop(name, None):
            while blocks and blocks[-1][0].start() > opening.start():
                blocks.pop()
            blocks.append((opening, tag))
    rest, documents, position = "", [], 0
    for opening, closing in blocks:
        inner = _TAG.sub("\0", text[opening.end() : closing.start()]).split("\0")
        if found := _unless_orders([each.strip() for each in inner if each.strip()]):
            rest, position = rest + text[position : opening.start()], closing.end()
            documents += found
    return rest + text[position:], documents


def _by_heading(text: str) -> tuple[str, list[str]]:
    headings = list(_HEADING.finditer(text))
    heading = next((h for h in headings if not h["lead"]), headings[0] if headings else None)
    if heading is None:
        return text, []
    start = heading.end() if heading["lead"] else heading.start()
    return _section(text, start, heading.end())


def _by_citations(text: str, retrieved: bool) -> tuple[str, list[str]]:
    """Instructions are numbered in this way too, so something else must speak of documents."""
    first = _CITED.search(text)
    if first and (retrieved or _MENTION.search(text, 0, first.end())):
        return _section(text, first.start(), first.start())
    return text, []


def _section(text: str, start: int, body: int) -> tuple[str, list[str]]:
    closing = _END.search(text, body)
    end = closing.start() if closing else len(text)
    documents = _unless_orders(_paragraphs(text[body:end]))
    orders = [documents.pop()] if len(documents) > 1 and _ORDER.match(documents[-1]) else []
    return "\n".join([text[:start], *orders, text[end:]]), documents


def _paragraphs(text: str) -> list[str]:
    return [each.strip() for each in _BREAK.split(text) if each.strip(' \t\n-=`"')]


def _unless_orders(paragraphs: list[str]) -> list[str]:
    """A section called "Context" often just says who the model or the user is."""
    return [] if all(map(_ORDER.match, paragraphs)) else paragraphs
