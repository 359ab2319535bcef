"""Every place that hands shards to threads gets several, and their number changes no result."""

import ast
import re
import sys
from importlib import import_module
from pathlib import Path

import pytest
from numba.core.sigutils import normalize_signature
from release.pinned import commands, paragraphs
from support import assert_same_arrays

import wordstitch
from wordstitch import roles
from wordstitch.learning import budget
from wordstitch.parallel import ahead
from wordstitch.parallel import workers as pools

pytestmark = pytest.mark.slow

SOURCE = Path(wordstitch.__file__).parent
# The constants that size shards, and values at which the small corpus here fills several.
SMALL_SHARDS = {
    "change.unit_counts._SHARD_TESTS": 1,
    "readers.batching.SHARD_CHARACTERS": 20_000,
    "counts.documents.SHARD_TOKENS": 3000,
    "counts.table.SHARD_CELLS": 100,
    "counts.windows._SHARD_CELLS": 20_000,
    "spectral.dense.SHARD_ROWS": 8,
    "vectors.methods.blend.SHARD_ROWS": 8,
    "vectors.inflection.evidence._BATCH": 2,
    "vectors.methods.lr_mvl.SHARD_TOKENS": 3000,
    "numeric.kmeans._SHARD_ROWS": 8,
    "grammar.linkers._SHARD_TOKENS": 3000,
    "grammar.induction.profiles._SHARD_TYPES": 8,
    "grammar.sentences.SHARD_TOKENS": 3000,
    "corpus.streaming.SHARD_TOKENS": 3000,
    "corpus.copies._SHARD_TOKENS": 3000,
    "corpus.build.columns._PIECE": 3000,
    "counts.sorting._RANGE_KEYS": 3000,
    "counts.table._CELLS_PER_CUT": 1,
    "counts.windows._PIECE_TOKENS": 3000,
    "grammar.induction.stitched_space._WORDS_PER_CLASS": 5,
    "slots.contexts._SHARD_TOKENS": 3000,
    "slots.gap_learner._COUNTED_TOKENS": 3000,
    "slots.gap_learner._PART_EXAMPLES": 32,
    "grammar.induction.ambiguity._SHARD_WORDS": 8,
    "syntax.taught.annotating._SHARD_TOKENS": 3000,
    "senses.a_la_carte._TEACHERS_PER_SHARD": 8,
    "slots.network._SLOTS_AT_ONCE": 32,
    "slots.training._RIVALS": 32,
    "numeric.optimisers._WEIGHTS_AT_ONCE": 1000,
    "change.findings._SHARD_WORDS": 4,
    "change.measures._SHARD_WORDS": 4,
    "corpus.index._SHARD_TOKENS": 3000,
    "roles.construction_training.SHARD_SENTENCES": 20,
    "numeric.ridge._MANY_ROWS": 100,
    "roles.word_training.SHARD_TOKENS": 100,
    "evaluation.analogies._SHARD_QUESTIONS": 2,
}


def parallel_sites():
    """`file, line` of each call of a pool's `map`, `stream`, `join` or `share`."""
    return {
        (path.relative_to(SOURCE).as_posix(), node.lineno)
        for path in SOURCE.rglob("*.py")
        if path.parent.name != "parallel"
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and re.search(
            r"(workers|remote\(\))\.(map|stream|join)$|(^|\.)share$", ast.unparse(node.func)
        )
        and not isinstance(node.args[0], ast.Constant | ast.JoinedStr)
    }


@pytest.fixture
def sites_with_several_shards(monkeypatch):
    seen = set()

    def watch(name):
        method = getattr(pools.Workers, name)

        def watched(self, work, shards, *more):
            shards, caller = list(shards), sys._getframe(1)
            if len(shards) > 1 and self.threads > 1:
                path = Path(caller.f_code.co_filename).relative_to(SOURCE)
                seen.add((path.as_posix(), caller.f_lineno))
            return method(self, work, shards, *more)

        monkeypatch.setattr(pools.Workers, name, watched)

    for name in ("map", "stream", "join", "share"):
        watch(name)
    return seen


def everything(threads, monkeypatch, questions):
    for module in (budget, pools):
        monkeypatch.setattr(module, "usable_cores", lambda: threads)
    documents = [
        {"text": text + " Hay and cow." * 5 * (n % 2), "year": 1700 + n, "rural": n % 2}
        for n, text in enumerate(paragraphs())
    ]
    documents[0]["text"] += " Cows and goats, ships and judges." * 5  # Some forms to pool.
    model = wordstitch.learn(documents, dim=8, threads=threads)
    stored = [model]
    for method in ("ppmi", "two-step", "lr-mvl", "lsa"):
        options = {"method": method, "parts": "vectors", "dim": 4, "threads": threads}
        stored.append(wordstitch.learn(documents, **options))
    for scheme in ("word", "construction"):
        stored.append(roles.train(commands(), vectors=model, scheme=scheme, units=20))
    lesson = questions.with_name("lesson.conllu")
    line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format
    trees = (
        line(1, "the", "D", 2, "det") + line(2, noun, "N", 0, "root") for noun in ("hay", "cow")
    )
    lesson.write_text("\n".join(trees))
    scores = stored[1].teach(lesson).rows()
    answers = [
        model.embed(documents).tolist(),
        model.parse(documents[:2]).rows(),
        model.changes(top=0).rows(),
        model.changes(measure="drift", top=0).rows(),
        model.evaluate(questions).rows(),
        model.keywords(by="rural", top=0).rows(),
        scores,
    ]
    with monkeypatch.context() as patch:  # As in a model that has no stored index.
        patch.setattr("wordstitch.corpus.index.POSITIONS", "absent")
        assert wordstitch.load(model.path).changes(top=0).rows() == answers[2]
    return stored, answers


def test_no_result_depends_on_the_threads(monkeypatch, write, sites_with_several_shards):
    for name, size in SMALL_SHARDS.items():
        monkeypatch.setattr(f"wordstitch.{name}", size)
    questions = write("questions.txt", "cow eats ship carries\nship coal cow hay\n" * 3)
    (alone, expected), (shared, answers) = (everything(n, monkeypatch, questions) for n in (1, 4))
    assert answers == expected
    for first, second in zip(alone, shared, strict=True):
        assert_same_arrays(first, second, ignore=())
    assert len(parallel_sites()) > 30
    # One product runs only on a cluster, where tests/learning/test_scaling.py compares it.
    assert [file for file, _ in parallel_sites() - sites_with_several_shards] == [
        "spectral/product.py"
    ]
    for line in ahead.LISTING.read_text(encoding="utf-8").splitlines():
        module, name, arguments = line.split(" ", 2)
        compiled = getattr(import_module(module), name).signatures
        assert normalize_signature(arguments)[0] in compiled, "Run tests/write_kernels.py."
