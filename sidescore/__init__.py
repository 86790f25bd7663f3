"""The application, and the names that plug-ins import."""

from sampler.interaction import Document, Interaction, Message, ModelCall, ToolCall
from scorers.score import Finding, Score

__all__ = ["Document", "Finding", "Interaction", "Message", "ModelCall", "Score", "ToolCall"]
