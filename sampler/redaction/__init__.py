"""Finds personal data and secrets in text, and puts keyed placeholders in their place."""

from sampler.redaction.redactor import Redactor
from sampler.redaction.settings import RedactionSettings
from sampler.redaction.view import PLACEHOLDER

__all__ = ["PLACEHOLDER", "RedactionSettings", "Redactor"]
