"""Prefect flows. Prefect stores their parameters in clear text, so they take paths, never keys or text."""

import os

# Prefect's own 20 seconds are too few for a temporary server on a busy machine.
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "300")

from .bootstrap import bootstrap_flow
from .inbox import inbox_flow
from .lifelong import LoopSummary, lifelong_flow
from .scale_out import scale_out_flow

__all__ = ["LoopSummary", "bootstrap_flow", "inbox_flow", "lifelong_flow", "scale_out_flow"]
