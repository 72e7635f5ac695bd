"""Prefect flows. Prefect stores their parameters in clear text, so they take paths, never keys or text."""

from .bootstrap import bootstrap_flow
from .lifelong import LoopSummary, lifelong_flow

__all__ = ["LoopSummary", "bootstrap_flow", "lifelong_flow"]
