"""Noise in source text: making it, noticing it, labelling it, and answering it with demonstrations."""
