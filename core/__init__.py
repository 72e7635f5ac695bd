"""Value types, languages, words and errors: what every other layer shares."""

from .privacy import disable_telemetry

disable_telemetry()
