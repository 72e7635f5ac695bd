"""A stand-in for the embedder where meaning does not matter: each text gets its own random vector."""

from zlib import crc32

import numpy as np


def embed(name, texts):
    rows = np.array(
        [np.random.default_rng(crc32(text.encode())).normal(size=16) for text in texts], np.float32
    )
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
