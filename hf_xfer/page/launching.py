"""Starting the page."""

import importlib.util
import logging
import tempfile
import threading
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..io.files import claimed
from ..io.sources import Location

log = logging.getLogger(__name__)


def app(
    model: Location | None = None,
    *,
    out: Location | None = None,
    port: int | None = None,
    browser: bool = True,
    **settings: Any,
) -> None:
    """Serve the page for linguists on this machine alone, until interrupted.

    Args:
        model: A model's folder or Hub id to begin with. It is never changed.
        out: The folder for the uploaded list, the corrections and the models trained on the page.
            By default it is the model's name and `-work`, or `hf-xfer-work`.
        port: By default, the first free one from 7860.
        browser: Open the page in a browser.
        **settings: Passed to `train_inflection`, such as `epochs=10`.

    Example:
        `hf_xfer.app("spanish")`
    """
    if not importlib.util.find_spec("gradio"):
        raise UserError("The page needs Gradio. In hf-xfer's folder, run: pip install '.[app]'")
    folder = Path(out or f"{Path(model).resolve().name if model else 'hf-xfer'}-work")
    from .parts import LOOK
    from .working import working_page
    from .workspace import WORK, Workspace

    with claimed(folder, WORK), tempfile.TemporaryDirectory() as downloads:
        page = working_page(Workspace(folder, model, settings), Path(downloads))
        # Said outright, because Gradio would otherwise take these two from the environment.
        private: dict[str, Any] = {"server_name": "127.0.0.1", "share": False}
        _, url, _ = page.launch(
            server_port=port,
            inbrowser=browser,
            prevent_thread_lock=True,
            quiet=True,
            **private,
            **LOOK,
        )
        log.info("The page is at %s. Your work is saved in %s. Ctrl-C stops it.", url, folder)
        try:
            threading.Event().wait()
        finally:
            page.close(verbose=False)
