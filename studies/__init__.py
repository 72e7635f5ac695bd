"""Measuring methods against references."""
