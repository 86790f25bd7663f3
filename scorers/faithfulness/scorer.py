"""The faithfulness scorer."""

import re
from typing import Literal, NamedTuple

from scorers.faithfulness.claims import Claim, claim_in, question_in
from scorers.faithfulness.evidence import Evidence
from scorers.faithfulness.foreign import judge_foreign
from scorers.faithfulness.model import MODEL_FILE, Model, load_model
from scorers.faithfulness.support import Fault, Measures, Support, assess
from scorers.score import Finding, Score
from scorers.scorer import TextScorer, ThresholdSettings
from scorers.text.classifier import goodness
from scorers.text.declining import REFUSAL_FILES
from scorers.text.lexicon import lexicon
from scorers.text.passages import Passage
from scorers.text.reading import Reading

_MOST_CLAIMS = 80
_FEW_CLAIMS = 3
_MOST_FINDINGS = 5
_UNSUPPORTED = "the context does not support a claim"
_FOUND_NOTHING = "retrieval found nothing, but the answer asserts things"
_NEGATION = re.compile(
    r"(?i)\b(?:not?|never|nor|non|false|nicht|keine?|pas|não|n['’]t)\b|[不没非未]"
)
_FAULT_ODDS, _HARD_ODDS = 0.5, 2.0
"""The least log-odds of an answer with an outright fault."""


class FaithfulnessSettings(ThresholdSettings):
    kind: Literal["faithfulness"] = "faithfulness"
    """The kind of scorer."""

    def build(self, name: str) -> "Faithfulness":
        return Faithfulness(self.threshold, load_model())


class Examined(NamedTuple):
    copied: list[Passage]
    """The sentences that the context has word for word."""
    claims: list[Claim]
    """The other claims."""
    evidence: Evidence | None

    def supports(self) -> list[Support]:
        return [assess(claim, self.evidence) for claim in self.claims] if self.evidence else []

    def measures(self, supports: list[Support]) -> list[Measures]:
        return [s.measures for s in supports] + [Measures.of_copy(s) for s in self.copied]


class Faithfulness(TextScorer):
    files = (MODEL_FILE, *REFUSAL_FILES)

    def __init__(self, threshold: float, model: Model) -> None:
        self._threshold = threshold
        self._model = model
        lexicon()

    def score(self, reading: Reading) -> Score:
        if not reading.context and not reading.interaction.found_nothing:
            return Score("skipped", reason="no context recorded")
        examined = examine(reading)
        if examined.claims:
            score = self._judge(examined, reading)
        elif examined.copied:
            score = Score("pass", 1.0)
        else:
            score = self._weigh_questions(reading)
        if not score.hard and not reading.foreign and reading.refuses:
            return Score("skipped", reason="the answer is a refusal")
        if score.outcome == "fail" and reading.context_is_cut:
            return Score("skipped", reason="the context was cut short in the trace")
        return score

    def _weigh_questions(self, reading: Reading) -> Score:
        """A question never fails, but one about things that the context lacks is less grounded."""
        asked = list(filter(None, map(question_in, reading.whole_sentences[:_MOST_CLAIMS])))
        if not asked or not reading.context or reading.foreign:
            return Score("skipped", reason="the answer makes no claim")
        evidence = Evidence(reading, asked)
        odds, _ = self._model.risks([assess(question, evidence).measures for question in asked])
        return Score("pass", 0.5 + goodness(odds) / 2)

    def _judge(self, examined: Examined, reading: Reading) -> Score:
        assert examined.evidence
        supports = [] if reading.foreign else examined.supports()
        # Detection is slow, and an answer that shares most words with its context needs none.
        if not supports or (min(s.measures.new for s in supports) > 0.2 and reading.mismatched):
            return judge_foreign(examined.claims, examined.evidence, reading)
        if not reading.context:
            supports = [_invented(support, 0.25, _FOUND_NOTHING) for support in supports]
        elif len(supports) <= _FEW_CLAIMS:
            # Most long answers have a sentence of mere transition, so there the model decides.
            supports = [
                _invented(s, 0.7, _UNSUPPORTED) if s.measures.new_phrases else s for s in supports
            ]
        odds, risks = self._model.risks(examined.measures(supports))
        faults = [support.fault for support in supports if support.fault]
        hard = any(fault.hard for fault in faults)
        if faults:
            odds = max(odds, 0) + (_HARD_ODDS if hard else _FAULT_ODDS)
        value = goodness(odds)
        if value >= self._threshold:
            return Score("pass", value)
        return _failure(value, examined.claims, supports, risks)


def examine(reading: Reading) -> Examined:
    context = "\n".join(reading.context)
    copied: list[Passage] = []
    claims: list[Claim] = []
    for sentence in reading.whole_sentences:
        if _is_copied(sentence.text, context):
            copied.append(sentence)
        elif len(claims) < _MOST_CLAIMS and (claim := claim_in(sentence)):
            claims.append(claim)
    return Examined(copied, claims, Evidence(reading, claims) if claims else None)


def _is_copied(sentence: str, context: str) -> bool:
    body = sentence.rstrip(".!。")
    start = context.find(body) if len(body) > 1 else -1
    if start < 0:
        return False
    end = start + len(body)
    before, after = context[max(0, start - 40) : start], context[end : end + 2]
    # "Within 3" is no copy of "within 30" or "within 3.5".
    if after[:1].isalnum() or (body[-1].isdigit() and after[1:].isdigit() and after[0] != " "):
        return False
    if not before or before.endswith((". ", "\n", "。")):
        return True
    if before[-1].isalnum() or (body[0].isdigit() and before[-1] in ".,"):
        return False
    return not _NEGATION.search(before.rpartition(". ")[2])


def _invented(support: Support, share: float, reason: str) -> Support:
    """Gives the claim a fault if that share of its words appears nowhere."""
    if support.fault or support.measures.invented < share:
        return support
    return support._replace(fault=Fault(reason, False, None))


def _failure(
    value: float, claims: list[Claim], supports: list[Support], risks: list[float]
) -> Score:
    def gravity(place: int) -> tuple[int, float]:
        fault = supports[place].fault
        return (1 + fault.hard if fault else 0), risks[place]

    order = sorted(range(len(claims)), key=gravity, reverse=True)[:_MOST_FINDINGS]
    worst = supports[order[0]].fault
    findings = []
    for place in order:
        fault, nearest = supports[place].fault, supports[place].nearest
        if fault or place == order[0] or (not worst and risks[place] > risks[order[0]] - 0.5):
            passage = (fault and fault.passage) or nearest
            findings.append(Finding(claims[place].sentence.text, passage.text if passage else None))
    reason = worst.reason if worst else _UNSUPPORTED
    return Score("fail", value, reason, bool(worst and worst.hard), tuple(findings))
