"""What one query worked out about a corpus, and the next will need again."""

import threading
from collections.abc import Callable, Hashable
from typing import Any


class Recent:
    """The latest few results of each kind.

    None may refer to its corpus: the cycle would keep the files mapped after a model is closed.
    """

    def __init__(self) -> None:
        self._kinds: dict[str, dict[Hashable, Any]] = {}
        self._lock = threading.Lock()

    def get[Result](
        self, kind: str, key: Hashable, compute: Callable[[], Result], most: int = 2
    ) -> Result:
        with self._lock:
            results = self._kinds.setdefault(kind, {})
            if key in results:
                results[key] = results.pop(key)
                return results[key]
        result = compute()
        with self._lock:
            results[key] = result
            for stale in list(results)[:-most]:
                del results[stale]
        return result
