import os
import re
import signal
import socket
import threading
import tracemalloc
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from support import assert_same_arrays, needs_dask, topical_documents, zipfian_texts

import wordstitch
from wordstitch import InputError, OptionError
from wordstitch.learning.budget import _SAMPLE_BYTES
from wordstitch.parallel import cluster
from wordstitch.parallel.memory import Memory
from wordstitch.readers import sources

pytestmark = pytest.mark.slow


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("wordstitch.readers.batching.SHARD_CHARACTERS", 100_000)
    monkeypatch.setattr("wordstitch.counts.windows._SHARD_CELLS", 500_000)
    monkeypatch.setattr("wordstitch.counts.windows.BLOCK_TOKENS", 80_000)
    for name in ("corpus.streaming.", "grammar.sentences.", "slots.contexts._"):
        monkeypatch.setattr(f"wordstitch.{name}SHARD_TOKENS", 20_000)
    monkeypatch.setattr("wordstitch.counts.sorting._RANGE_KEYS", 20_000)
    monkeypatch.setattr("wordstitch.slots.learn._LEAST_EXAMPLES", 10_000)


def test_working_from_disk_gives_the_same_model(learn, small_shards, monkeypatch):
    in_memory = learn(zipfian_texts(), dim=40)
    opened = []
    scratch_file = Memory.scratch_file
    monkeypatch.setattr(Memory, "largest_array", 50_000)
    monkeypatch.setattr(Memory, "scratch_file", lambda self: opened.append(1) or scratch_file(self))
    assert_same_arrays(learn(zipfian_texts(), dim=40), in_memory, ignore=())
    assert len(opened) > 10


def test_grammar_and_slots_stream_their_sample(small_shards, monkeypatch):
    """Only the bounds of its sentences, which are short here, grow with the text."""
    for name in ("learn._MODELLED_TOKENS", "stitching._EARLY_TOKENS", "stitching._PROBE_TOKENS"):
        monkeypatch.setattr(f"wordstitch.grammar.induction.{name}", 20_000)
    monkeypatch.setattr("wordstitch.grammar.linkers._SHARD_TOKENS", 20_000)
    monkeypatch.setattr("wordstitch.slots.gap_learner._COUNTED_TOKENS", 20_000)
    monkeypatch.setattr("wordstitch.slots.learn._FOR_GAPS", (0, 10_000))
    monkeypatch.setattr("wordstitch.slots.learn._FOR_OTHER_LINKS", (0, 10_000))
    texts = [document["text"] for document in topical_documents(1500)]
    in_memory = wordstitch.learn(texts, dim=8)
    monkeypatch.setattr(Memory, "largest_array", 20_000)

    def learned(copies):
        def start_tracing(event):
            if event.stage == "Factorising" and not tracemalloc.is_tracing():
                tracemalloc.start()

        try:
            model = wordstitch.learn(texts * copies, dim=8, threads=1, progress=start_tracing)
            return model, tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    (small, least), (large, most) = learned(1), learned(5)
    assert_same_arrays(small, in_memory, ignore=())
    assert "slots" in large.info()["parts"]
    assert (most - least) / (large.info()["tokens"] - small.info()["tokens"]) < _SAMPLE_BYTES


def test_a_budget_that_is_too_small_names_what_would_fit(learn):
    options = {"memory": "850M", "threads": 1, "dim": 400}
    with pytest.raises(OptionError, match="--vocab-size") as refusal:
        learn(zipfian_texts(), **options)
    size = int(re.search(r"--vocab-size (\d+)", str(refusal.value))[1])
    assert len(learn(zipfian_texts(), vocab_size=size, **options).words()) == size
    with pytest.raises(OptionError, match=r"too small. Give --memory \d"):
        learn(["a b"], memory="100M")
    with pytest.raises(OptionError, match="such as 4G"):
        learn(["a b"], memory="4")


def test_a_sample_that_is_too_large_names_one_that_fits(monkeypatch):
    monkeypatch.setattr("wordstitch.learning.budget._SAMPLE_BYTES", 10_000)
    with pytest.raises(OptionError, match=r"--sample 4\d000, or --parts vectors"):
        wordstitch.learn(zipfian_texts(), memory="1G", threads=1)


@needs_dask
def test_a_cluster_gives_the_same_model_even_when_a_worker_is_killed(
    learn, small_shards, monkeypatch
):
    monkeypatch.setattr("wordstitch.counts.table.SHARD_CELLS", 200)
    texts = [document["text"] for document in topical_documents(2500)]
    options = {"dim": 10}
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as local, Client(local) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_a_worker(event):
            if event.stage == "Counting" and victims:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        address = local.scheduler_address
        remote = wordstitch.learn(texts, scheduler=address, progress=kill_a_worker, **options)
        assert not victims
        assert local.scheduler.n_tasks > 8
        with pytest.raises(InputError, match="half of a character"):
            learn(["a \ud83d"], scheduler=address)
    assert "slots" in remote.info()["parts"]
    assert_same_arrays(remote, wordstitch.learn(texts, **options), ignore=())


@needs_dask
@pytest.mark.parametrize("are_seen", [True, False])
def test_workers_read_the_files_that_they_see(learn, write, monkeypatch, tmp_path, are_seen):
    monkeypatch.setattr("wordstitch.readers.batching.SHARD_CHARACTERS", 2000)
    monkeypatch.setattr("wordstitch.readers.portions.PORTION_BYTES", 12_000)
    monkeypatch.setattr("wordstitch.readers.portions._LARGEST_FILE", 20_000)
    texts = [document["text"] for document in topical_documents(300)]
    for number in range(10):
        text = "\n\n".join(texts[number :: 10 if number != 4 else 1])
        write(f"in/{number}.txt", f"{text} A sea-\nship, a cow-\nhay{number} and a seaship.")
    write("in/2-empty.txt", "")
    rows = "".join(f"{n}\t{w}\t{w}\tN\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, w in enumerate("abc", 1))
    write("in/7.conllu", f"{rows}\n" * 200)
    monkeypatch.chdir(tmp_path)
    inputs, readers, read_file = [Path("in"), "A cow, given as text."], {}, sources._read_file

    def watched(file, *more):
        readers[file.name] = threading.current_thread()
        return read_file(file, *more)

    expected = learn(inputs, dim=4)
    # By name, so that it is not sent by value.
    watched.__module__, watched.__qualname__ = sources.__name__, "_read_file"
    monkeypatch.setattr(sources, "_read_file", watched)
    if not are_seen:
        monkeypatch.setattr(cluster.Cluster, "on_every_worker", lambda *_: [None])
    settings = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with LocalCluster(n_workers=1, processes=False, **settings) as local:
        model = learn(inputs, dim=4, scheduler=local.scheduler_address)
        here = {name for name, thread in readers.items() if thread is threading.current_thread()}
        with pytest.raises(InputError, match=r"bad\.jsonl, line 1"):
            learn(write("bad.jsonl", "{"), scheduler=local.scheduler_address)
    assert here == ({"4.txt"} if are_seen else set(readers) - {"bad.jsonl"})
    assert_same_arrays(model, expected, ignore=())
    assert model._corpus.facts == expected._corpus.facts
    assert {row["reason"] for row in model._corpus.facts["skipped"]} == {"empty documents"}


@needs_dask
def test_a_scheduler_that_does_not_answer(learn, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(OptionError, match="No Dask scheduler answers"):
            learn(["a b"], scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_the_default_threads_shrink_to_fit_the_budget(learn, monkeypatch):
    monkeypatch.setattr("wordstitch.learning.budget.usable_cores", lambda: 64)
    for budget in ("2G", "900M"):
        assert len(learn(zipfian_texts(), memory=budget, dim=400).words()) > 4000
    with pytest.raises(OptionError, match="fewer --threads"):
        learn(zipfian_texts(), memory="2G", threads=16)


@needs_dask
def test_a_worker_without_wordstitch_is_named(learn):
    def uninstall():
        import sys

        sys.modules.update(
            {name: None for name in ["wordstitch", *sys.modules] if "wordstitch" in name}
        )

    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **settings) as local, Client(local) as client:
        client.run(uninstall)
        with pytest.raises(OptionError, match=r"Install wordstitch .* worker at tcp.*has none"):
            learn(["a b"], scheduler=local.scheduler_address)
