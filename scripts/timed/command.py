"""The `hf-xfer` command on one core, which then prints the time of its training loop."""

import json

from clock import timing

from hf_xfer.cli import main as entry

app = entry.app


def timed_app(**options):
    # Only now, so that torch is imported under the command's own settings.
    from hf_xfer.training import execution

    times = {}
    execution.train = timing(times)(execution.train)
    try:
        app(**options)
    finally:
        print(json.dumps(times))


if __name__ == "__main__":
    entry.app = timed_app
    entry.main()
