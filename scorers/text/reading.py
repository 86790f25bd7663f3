"""An Interaction's text, analysed on demand and only once."""

import re

from sampler.interaction import Interaction

_REFUSAL = re.compile(
    r"\bI (?:can['’]?t|cannot|couldn['’]t|could not|am unable to) (?:help|find|assist|provide|answer)"
)


class Reading:
    def __init__(self, interaction: Interaction) -> None:
        self.interaction = interaction
        self.answer = interaction.output or ""
        self.refuses = bool(_REFUSAL.search(self.answer, 0, 200))
