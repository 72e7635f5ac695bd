"""Hugging Face models run in process."""
