"""Drift detection: one alert per real problem, within a budget of false pages."""

from exporters.drift.alert import Alert, Rate
from exporters.drift.batch import Batch
from exporters.drift.report import Reach, Report
from exporters.drift.settings import DriftSettings
from exporters.drift.watch import Watch

__all__ = ["Alert", "Batch", "DriftSettings", "Rate", "Reach", "Report", "Watch"]
