"""Refusing, before the long stages start, a job that cannot stay within its memory budget.

Tables and indexes past a share of the budget go to disk, so only what is held per type and per
word sets a floor. The constants are rounded from measured runs.
"""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import OptionError
from wordstitch.learning.options import LearnOptions
from wordstitch.parallel.workers import Workers, usable_cores
from wordstitch.vectors.inflection.evidence import MOST_WORDS
from wordstitch.vectors.options import VectorOptions

_PROGRAM_BYTES = 450 << 20
_THREAD_BYTES = 100 << 20
_TYPE_BYTES = 200
_WORD_BYTES = 1500
_VECTOR_COPIES = 3
_SHARE_FOR_ARRAYS = 1 / 3
# Grammar and slots stream their sample, and hold what they learn of its types.
_SAMPLE_BYTES, _SAMPLED_TYPE_BYTES, _TOKENS_PER_TYPE = 20, 2000, 25
_PAIR_BYTES = 100  # A token, for `--link-score mi`, which counts all pairs at once.


def threads_for_reading(budget: float) -> int:
    """All cores, or as many as leave half of the room for the types, which are not yet known."""
    return _threads_within((budget * (1 - _SHARE_FOR_ARRAYS) - _PROGRAM_BYTES) / 2)


def threads_for_learning(corpus: Corpus, options: LearnOptions, budget: float) -> int:
    """All cores, or as many as fit beside the vectors and the sample."""
    room = min(
        budget * (1 - _SHARE_FOR_ARRAYS) - _vector_bytes(options.vectors, corpus)[1],
        budget - _sample_bytes(options, corpus),
    )
    return _threads_within(room - _PROGRAM_BYTES - _TYPE_BYTES * len(corpus.vocabulary))


def has_room_to_compile_ahead(workers: Workers) -> bool:
    """Whether a second process may have a core, and will not be felt in the budget."""
    return workers.threads > 1 and workers.memory.largest_array >= _PROGRAM_BYTES / 2


def check_budget(workers: Workers) -> None:
    if _room(workers, types=0) < 0:
        raise OptionError(f"--memory is too small. {_remedy(workers, types=0)}")


def check_vectors_fit(corpus: Corpus, options: VectorOptions, workers: Workers) -> None:
    types = len(corpus.vocabulary)
    (words, needed), room = _vector_bytes(options, corpus), _room(workers, types)
    if needed > room:
        fitting = _most_that_fit(lambda size: _vector_bytes(options, corpus, size)[1], words, room)
        smaller = f"Give --vocab-size {fitting // 100 * 100}. Or: " if fitting >= 100 else ""
        raise OptionError(
            f"Vectors for {words:,} words do not fit in --memory. "
            f"{smaller}{_remedy(workers, types, needed)}"
        )


def check_sample_fits(corpus: Corpus, options: LearnOptions, workers: Workers) -> None:
    floor, needed = _floor(workers, len(corpus.vocabulary)), _sample_bytes(options, corpus)
    if needed and needed > (room := workers.memory.budget - floor):
        fitting = _most_that_fit(partial(_sample_bytes, options, corpus), len(corpus.tokens), room)
        raise OptionError(
            f"Grammar and slots do not fit in --memory. Give --sample {fitting // 1000 * 1000}, "
            f"or --parts vectors, or --memory {(floor + needed) / 2**30 + 0.05:.1f}G."
        )


def _threads_within(room: float) -> int:
    return max(1, min(usable_cores(), int(room // _THREAD_BYTES)))


def _most_that_fit(bytes_of: Callable[[int], int], most: int, room: float) -> int:
    return bisect_right(range(1, most), room, key=bytes_of)


def _vector_bytes(options: VectorOptions, corpus: Corpus, words: int = 0) -> tuple[int, int]:
    """How many words get a vector, unless that is given, and the bytes that they take."""
    options = options.resolved(corpus.facts["words"])
    words = words or len(corpus.vocabulary.frequent(options.min_count or 1, options.vocab_size))
    # The default method copies only the vectors that it pools; the rest go to disk.
    copied = min(words, MOST_WORDS) if options.method == "blend" else words
    return words, words * _WORD_BYTES + copied * _VECTOR_COPIES * 4 * (options.dim or 0)


def _sample_bytes(options: LearnOptions, corpus: Corpus, tokens: int = 0) -> int:
    wanted = options.parts.wanted()
    if not {"grammar", "slots"} & {*wanted}:
        return 0
    tokens = tokens or min(options.parts.sample, len(corpus.tokens))
    if "grammar" in wanted and options.grammar.link_score == "mi":
        return tokens * _PAIR_BYTES
    types = min(len(corpus.vocabulary), tokens // _TOKENS_PER_TYPE)
    return tokens * _SAMPLE_BYTES + types * _SAMPLED_TYPE_BYTES


def _floor(workers: Workers, types: int) -> int:
    return _PROGRAM_BYTES + _THREAD_BYTES * workers.threads + _TYPE_BYTES * types


def _room(workers: Workers, types: int) -> float:
    return workers.memory.budget * (1 - _SHARE_FOR_ARRAYS) - _floor(workers, types)


def _remedy(workers: Workers, types: int, vectors: int = 0) -> str:
    needed = (_floor(workers, types) + vectors) / (1 - _SHARE_FOR_ARRAYS)
    fewer = ", or fewer --threads" if workers.threads > 1 else ""
    return f"Give --memory {needed / 2**30 + 0.05:.1f}G or more{fewer}."
