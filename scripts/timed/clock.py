"""What every timed script shares. It uses the standard library alone, as the peers import it."""

import contextlib
import json
import sys
import time


@contextlib.contextmanager
def timing(times):
    """Add the `seconds` and `cpu_seconds` of a block to the dict `times`."""
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        yield times
    finally:
        times["seconds"] = times.get("seconds", 0) + time.perf_counter() - wall
        times["cpu_seconds"] = times.get("cpu_seconds", 0) + time.process_time() - cpu


def serve(functions):
    """Call the function that the command line names, and print its result as one line of JSON."""
    name, *arguments = sys.argv[1:]
    del sys.argv[1:]
    print(json.dumps(functions[name](*arguments)))
