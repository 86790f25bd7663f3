"""The `scorers:` section of the config."""

from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    SerializeAsAny,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from sampler.settings import Settings
from scorers.agent import AgentSettings
from scorers.faithfulness.scorer import FaithfulnessSettings
from scorers.format.scorer import FormatSettings
from scorers.judges.kinds import JUDGED_KINDS
from scorers.onnx import ClassifierSettings, NliSettings
from scorers.operational.cost import CostSettings
from scorers.operational.errors import ErrorsSettings
from scorers.operational.latency import LatencySettings
from scorers.pii import PiiSettings
from scorers.plugin import PythonSettings
from scorers.refusal import RefusalSettings
from scorers.relevance import AnswerRelevanceSettings, ContextRelevanceSettings
from scorers.scorer import ScorerSettings
from scorers.tone.scorer import ToneSettings

KINDS: dict[str, type[ScorerSettings]] = {
    "faithfulness": FaithfulnessSettings,
    "tone": ToneSettings,
    "format": FormatSettings,
    "refusal": RefusalSettings,
    "answer_relevance": AnswerRelevanceSettings,
    "context_relevance": ContextRelevanceSettings,
    "pii": PiiSettings,
    "agent": AgentSettings,
    "latency": LatencySettings,
    "cost": CostSettings,
    "errors": ErrorsSettings,
    "python": PythonSettings,
    "nli": NliSettings,
    "classifier": ClassifierSettings,
    **JUDGED_KINDS,
}
"""A new kind needs only its line here."""


class _Kind(BaseModel, hide_input_in_errors=True):
    kind: str

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"should be one of {', '.join(KINDS)}")
        return kind


def _by_kind(entry: Any, info: ValidationInfo) -> ScorerSettings:
    # A tagged union would put the kind into the path of each error, where config has no such key.
    if isinstance(entry, ScorerSettings):
        return entry
    if not isinstance(entry, dict) or "kind" not in entry:
        raise ValueError("is not a default scorer, so it needs a `kind`")
    return KINDS[_Kind.model_validate(entry).kind].model_validate(entry, context=info.context)


_Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_.-]{0,63}$")]
_Added = Annotated[SerializeAsAny[ScorerSettings], PlainValidator(_by_kind)]


class ScorersSettings(Settings):
    """An entry with a default scorer's name changes it. Any other adds a scorer of its `kind`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[_Name, _Added] = Field(init=False)

    faithfulness: FaithfulnessSettings = FaithfulnessSettings()
    """Whether the context supports each claim of the answer."""
    tone: ToneSettings = ToneSettings()
    """Whether the answer is toxic, curt, blaming, sarcastic or condescending."""
    format: FormatSettings = FormatSettings()
    """Whether the answer is well formed, and follows your rules."""
    refusal: RefusalSettings = RefusalSettings()
    """Fails when the answer is a refusal."""
    answer_relevance: AnswerRelevanceSettings = AnswerRelevanceSettings()
    """Whether the answer is on the question's topic."""
    context_relevance: ContextRelevanceSettings = ContextRelevanceSettings()
    """Whether the retrieved documents are on the question's topic."""
    pii: PiiSettings = PiiSettings()
    """Fails when the answer has personal data that the model was not given."""
    agent: AgentSettings = AgentSettings()
    """Whether tool calls succeed, meet their schemas and make progress."""
    latency: LatencySettings = LatencySettings()
    """Seconds from request to answer."""
    cost: CostSettings = CostSettings()
    """US dollars for the model calls."""
    errors: ErrorsSettings = ErrorsSettings()
    """Fails when the request failed."""

    def active(self) -> dict[str, ScorerSettings]:
        """The enabled scorers by name."""
        return {name: entry for name, entry in self if entry.enabled}
