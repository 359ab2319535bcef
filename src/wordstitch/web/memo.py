"""Results that are worked out by one visitor and kept for all."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from itertools import islice
from typing import Any

from wordstitch.errors import collecting_warnings, warn


class Memo:
    """Holds the `size` latest results. A visitor waits only for the one that they asked for.

    A result keeps its warnings, and gives them again to each visitor.
    """

    def __init__(self, size: int, is_too_large: Callable[[Any], bool] = lambda _: False) -> None:
        self._size, self._is_too_large = size, is_too_large
        self._entries: OrderedDict[Hashable, Future[tuple[Any, list[str]]]] = OrderedDict()
        self._lock = threading.Lock()

    def get[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self._lock:
            is_new = key not in self._entries
            entry = self._entries.setdefault(key, Future())
            self._entries.move_to_end(key)
        if is_new:
            self._fill(key, entry, compute)
        result, messages = entry.result()
        for message in messages:
            warn(message)
        return result

    def peek(self, key: Hashable) -> Any:
        """The result if it is ready, else None."""
        with self._lock:
            entry = self._entries.get(key)
        return entry.result()[0] if entry and entry.done() and not entry.exception() else None

    def _fill(self, key: Hashable, entry: Future[Any], compute: Callable[[], Any]) -> None:
        try:
            with collecting_warnings() as messages:
                entry.set_result((compute(), messages))
        except BaseException as error:
            entry.set_exception(error)
        with self._lock:
            if entry.exception() or self._is_too_large(entry.result()[0]):
                self._entries.pop(key, None)
            finished = (name for name, one in self._entries.items() if one.done())
            for name in list(islice(finished, max(len(self._entries) - self._size, 0))):
                del self._entries[name]
