"""Which models are kin, since a judge tends to favour answers that sound like its own."""

import re

_FAMILIES = {
    "GPT": r"gpt|o\d(?:-|$)|chatgpt",
    "Claude": r"claude",
    "Gemini": r"gemini|gemma",
    "Llama": r"llama|codellama",
    "Mistral": r"mistral|mixtral|ministral|codestral|magistral|devstral|pixtral",
    "Qwen": r"qwen|qwq",
    "DeepSeek": r"deepseek",
    "Grok": r"grok",
    "Command": r"command",
    "Nova": r"nova",
    "Phi": r"phi-?\d",
}


def shared_family(one: str, other: str) -> str | None:
    """Models of no known family are kin if their names begin alike."""
    family = _family(one)
    return family if family == _family(other) else None


def _family(model: str) -> str:
    name = model.lower().rpartition("/")[2]
    found = {f: m.start() for f, p in _FAMILIES.items() if (m := re.search(rf"\b(?:{p})", name))}
    return min(found, key=found.__getitem__) if found else re.split(r"[-:_.\d]", name)[0] or name
