import contextlib
import sys
from unittest.mock import MagicMock

import pytest
import torch

from hf_xfer.training.hardware import Replayed, tuned


class OnGpu(torch.Tensor):
    is_cuda = True


def test_a_step_that_cannot_be_recorded_goes_on_plainly(monkeypatch, caplog):
    """CUDA is replaced by mocks, so this checks only which steps run, and how often."""
    for name in ("Stream", "current_stream", "CUDAGraph"):
        monkeypatch.setattr(torch.cuda, name, MagicMock())
    monkeypatch.setattr(torch.cuda, "stream", contextlib.nullcontext)
    monkeypatch.setattr(torch.cuda, "graph", MagicMock(side_effect=RuntimeError("not permitted")))
    seen = []
    replayed = Replayed(lambda batch: seen.append(batch.tolist()))
    for batch in ([1], [2], [3, 4]):
        replayed(torch.tensor(batch).as_subclass(OnGpu))
    assert seen == [[1], [2], [3, 4]]
    assert caplog.text.count("without CUDA graphs: not permitted") == 1


@pytest.mark.parametrize("flushing", [False, True])
def test_tuning_is_undone(flushing):
    threads = torch.get_num_threads()
    if not torch.set_flush_denormal(flushing):
        pytest.skip("this processor always keeps denormal numbers")
    try:
        with tuned(threads + 1):
            assert torch.get_num_threads() == threads + 1
        assert (torch.get_num_threads(), sys.float_info.min / 2 == 0) == (threads, flushing)
    finally:
        torch.set_flush_denormal(False)
