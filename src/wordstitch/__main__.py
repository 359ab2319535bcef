"""The command as a process. Nothing slow is imported before Ctrl-C is provided for."""

import gc
import os
import signal
import sys
from types import FrameType

_INTERRUPTED = 130
_OBJECTS_PER_COLLECTION = 50_000  # Python's 700 would visit the later imports many times.


def start() -> int:
    is_working = is_interrupted = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal is_interrupted
        if not is_working:
            os._exit(_INTERRUPTED)
        is_interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, as by `>&-`.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    gc.disable()  # Searching the imports for garbage takes a tenth of a short query's time.
    from wordstitch.cli.app import app_for, main

    app_for(sys.argv[1:])
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    gc.enable()

    def on_swallowed(error: sys.UnraisableHookArgs) -> None:
        if is_interrupted:  # It came in a callback of compiled code, from where it cannot unwind.
            os._exit(_INTERRUPTED)
        sys.__unraisablehook__(error)

    sys.unraisablehook = on_swallowed
    try:
        is_working = True
        return main()
    except BaseException:
        # An extension module that is interrupted while it loads raises an error of its own.
        if is_interrupted:
            return _INTERRUPTED
        raise
    finally:
        is_working = False


if __name__ == "__main__":
    raise SystemExit(start())
