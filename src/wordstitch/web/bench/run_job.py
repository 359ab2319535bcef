"""Runs `wordstitch` with the JSON list of arguments on standard input.

Every user of a machine can read a process's command line, and a job's arguments name private files.
"""

import json
import runpy
import sys

if __name__ == "__main__":
    sys.argv[1:] = json.load(sys.stdin)
    runpy.run_module("wordstitch", run_name="__main__")
