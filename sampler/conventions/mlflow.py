"""MLflow Tracing."""

from sampler.conventions.responses import FINISH_REASON_PATHS
from sampler.conventions.vocabulary import Vocabulary
from sampler.step import Kind

# In either mode, the request's parameters are attributes under their bare names.
PARAMETERS = Vocabulary(scope="mlflow", fields={"requested_model": ["model"]})

VOCABULARY = Vocabulary(
    kind_attribute="mlflow.spanType",
    kinds={
        "chat_model": Kind.MODEL,
        "llm": Kind.MODEL,
        "retriever": Kind.RETRIEVAL,
        "tool": Kind.TOOL,
    },
    first_chunk_event="mlflow.chunk.item.0",
    fields={
        "input": ["mlflow.spanInputs"],
        "output": ["mlflow.spanOutputs"],
        "tool_definitions": ["mlflow.chat.tools"],
        "model": ["mlflow.llm.model", "mlflow.spanInputs#model"],
        "provider": ["mlflow.llm.provider"],
        "finish_reason": [f"mlflow.spanOutputs#{FINISH_REASON_PATHS}"],
        "usage": ["mlflow.spanOutputs#usage", "mlflow.chat.tokenUsage"],
    },
)
