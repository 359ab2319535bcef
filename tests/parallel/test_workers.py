import threading
import weakref

import numpy as np
import pytest
from support import run_script

from wordstitch.parallel.workers import start_workers


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_shards_may_share_their_own_work_and_results_keep_their_order(threads):
    with start_workers(threads) as workers:
        table = workers.map(lambda row: workers.share(lambda n: row * n, range(50)), range(12))
    assert table == [[row * n for n in range(50)] for row in range(12)]


def test_an_error_in_shared_work_reaches_the_caller():
    with start_workers(3) as workers, pytest.raises(ZeroDivisionError):
        workers.share(lambda n: 1 / (n - 30), range(50))


def test_a_busy_pool_does_not_keep_the_results_of_shared_work():
    release = threading.Event()
    with start_workers(2) as workers:
        for _ in range(2):
            workers.executor.submit(release.wait)
        result = weakref.ref(workers.share(np.zeros, [1, 2])[0])
        is_freed = result() is None
        release.set()
    assert is_freed


def test_overlapping_pools_leave_blas_as_they_found_it():
    script = """
        import scipy.linalg
        from threadpoolctl import threadpool_info, threadpool_limits
        from wordstitch.parallel.workers import start_workers
        threadpool_limits(3)
        first, second = start_workers(1), start_workers(1)
        for step in (first.__enter__, second.__enter__):
            step()
        for pool in (first, second):
            pool.__exit__(None, None, None)
            print(*{library["num_threads"] for library in threadpool_info()})
    """
    assert run_script(script).stdout.split() == ["1", "3"]
