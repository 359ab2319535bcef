"""The subprocess of a peer: answers the pickled requests of `Proxy` until stdin is closed."""

import importlib
import os
import pickle
import sys
import traceback
from typing import Any

_SCALAR_TYPES = (type(None), bool, int, float, str, bytes)


def is_plain_data(value: Any) -> bool:
    """Return whether a process that has NumPy but no peer can unpickle `value`."""
    if type(value) in (list, tuple):
        return all(map(is_plain_data, value))
    if type(value) is dict:
        return all(map(is_plain_data, value.items()))
    return type(value) in _SCALAR_TYPES or type(value).__module__ == "numpy"


def serve_requests() -> None:
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a peer prints goes to stderr, and cannot corrupt a response.
    objects: list[Any] = [importlib.import_module]
    while sys.stdin.buffer.peek(1):
        working_directory, object_id, operation, args, kwargs = pickle.load(sys.stdin.buffer)
        try:
            os.chdir(working_directory)
            result = operation(objects[object_id], *args, **kwargs)
        except Exception:
            response = "error", traceback.format_exc()
        else:
            if is_plain_data(result):
                response = "value", result
            else:
                response = "reference", len(objects)
                objects.append(result)
        responses.write(pickle.dumps(response))
        responses.flush()


if __name__ == "__main__":
    serve_requests()
