"""Finds personal data and secrets in text, and puts keyed placeholders in their place."""

from sampler.redaction.redactor import PLACEHOLDER, Redactor
from sampler.redaction.settings import RedactionSettings

__all__ = ["PLACEHOLDER", "RedactionSettings", "Redactor"]
