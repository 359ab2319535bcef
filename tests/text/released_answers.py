"""Checksums of how versions 1 and 2 of the rules read seeded texts.

Each was printed by the code that released that version, and must never change.
"""

import hashlib
import json
import random

from text.scanner_oracle import OPTIONS, random_texts

_VERSION_2_SEGMENTS = (
    "l' L’ d' qu' dell' t' 'ls école aime porta je Straße daß Maße STRAẞE I . ! 14"
)
ALL_OPTIONS = [*OPTIONS, {"keep_case": True, "numbers": "merge"}]
RELEASED = [
    "afb1c3eea1979b6f",
    "d7ab929455be9ef3",
    "2bc92a5506418e9b",
    "14d0bcf6b83c6319",
    "b92a2b3055763ab2",
]
VERSION_2_CHECKSUMS = [
    "946450fa866d2e12",
    "d061b3e81655d133",
    "03e14c5e5b98bfdc",
    "143451aaf908d872",
    "c6440c2ee839313d",
    "07c39cb3732c63d5",
    "bdbd3ce1678d937e",
    "e31c380109d654fb",
]


def checksum(shard):
    arrays = [array.tolist() for array in (shard.starts, shard.ends, shard.breaks)]
    return hashlib.sha256(json.dumps([*arrays, shard.words()]).encode()).hexdigest()[:16]


def checksums(tokenize, tokenizer_with):
    texts = random_texts(seed=1, count=4000)
    return [checksum(tokenize(texts, tokenizer_with(options))) for options in ALL_OPTIONS]


def compute_version_2_checksums(tokenize, build_tokenizer):
    """Cover the languages too, and the elisions and `ß` that version 3 reads differently."""
    segments = _VERSION_2_SEGMENTS.split() + [" "] * 8
    rng = random.Random(2)
    texts = random_texts(seed=2, count=3000)
    texts += [
        "".join(segments[int(rng.random() * len(segments))] for _ in range(12)) for _ in range(1000)
    ]
    languages = [{"language": code} for code in ("de", "fr", "tr")]
    return [
        checksum(tokenize(texts, build_tokenizer(options))) for options in ALL_OPTIONS + languages
    ]
