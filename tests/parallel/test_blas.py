"""Each test runs in a new process, because thread limits are global state."""

import textwrap

import pytest
from support import run_script

pytestmark = pytest.mark.slow

PRELUDE = """
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    import scipy.linalg
    from threadpoolctl import threadpool_info, threadpool_limits

    import wordstitch
    from wordstitch.parallel.workers import start_workers

    def get_limits(api="blas"):
        return {row["num_threads"] for row in threadpool_info() if row["user_api"] == api}
"""


def check_script(script):
    outcome = run_script(textwrap.dedent(PRELUDE) + textwrap.dedent(script))
    assert outcome.returncode == 0, outcome.stderr


def test_learn_on_other_threads_gives_same_vectors_and_restores_limit():
    check_script("""
        rng = np.random.default_rng(0)
        texts = [" ".join(f"w{n % 2000}" for n in rng.zipf(1.2, 500)) for _ in range(100)]
        limits_during_learning = set()

        def learn_vectors(_=None):
            def record_limits(progress):
                limits_during_learning.update(get_limits())

            return wordstitch.learn(texts, parts="vectors", dim=100, progress=record_limits).vectors

        expected = learn_vectors()
        threadpool_limits(3)
        with ThreadPoolExecutor(2) as pool:
            for call_count in (1, 2):
                for vectors in pool.map(learn_vectors, range(call_count)):
                    np.testing.assert_array_equal(vectors, expected)
                assert get_limits() == {3}
            assert limits_during_learning == {1}
            threadpool_limits(2)
            assert get_limits() == {2}
    """)


def test_last_block_restores_limit_that_another_thread_set():
    check_script("""
        first, second = start_workers(1), start_workers(1)
        with threadpool_limits(3), ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
            one.submit(first.__enter__).result()
            other.submit(second.__enter__).result()
            one.submit(first.__exit__, None, None, None).result()
            assert get_limits() == {1}
            other.submit(second.__exit__, None, None, None).result()
            assert get_limits() == {3}
    """)


def test_worker_threads_get_thread_local_limit():
    check_script("""
        import os
        os.environ["OMP_NUM_THREADS"] = "3"
        import sklearn.cluster

        with start_workers(2) as workers:
            assert workers.map(get_limits, ["openmp"] * 4) == [{1}] * 4
        assert get_limits("openmp") == {3}
    """)
