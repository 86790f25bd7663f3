"""What the instrumentation libraries call things, and the one reader of them all."""

from sampler.conventions import (
    langfuse,
    langsmith,
    litellm,
    mlflow,
    openinference,
    openllmetry,
    otel,
    quirks,
    vercel,
)

# The first whose kind attribute a span has decides what the span is.
VOCABULARIES = (
    openinference.VOCABULARY,
    langfuse.VOCABULARY,
    mlflow.VOCABULARY,
    mlflow.PARAMETERS,
    langsmith.VOCABULARY,
    vercel.VOCABULARY,
    *quirks.VOCABULARIES,
    otel.VOCABULARY,
    openllmetry.CALLS,
    openllmetry.DECORATORS,
    litellm.VOCABULARY,
)
