import multiprocessing
import os
import signal

import pytest

from hf_xfer.training.side_by_side import SideBySide
from hf_xfer.training.workers import CAN_FORK

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="needs to fork")


@pytest.mark.parametrize(
    ("mishap", "error"),
    [
        (lambda epoch, step: 1 / 0, ZeroDivisionError),
        (lambda epoch, step: os.kill(os.getpid(), signal.SIGKILL), ChildProcessError),
    ],
)
def test_the_end_of_one_part_reaches_the_caller_and_ends_the_others(mishap, error):
    with pytest.raises(error):
        SideBySide([lambda epoch, step: None, mishap])(0, 0)
    assert not multiprocessing.active_children()
