"""Loading that fails instead of guessing."""

import shutil
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel

FORMAT_VERSION = 2


class StrictModel(PreTrainedModel):
    """Reads safetensors only, and refuses missing weights and formats from a later release."""

    accepts_loss_kwargs = False  # or Trainer would take the loss for a sum

    def __init__(self, config: Any) -> None:
        if config.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model has format version {config.format_version}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade hf-xfer."
            )
        super().__init__(config)

    @classmethod
    def from_pretrained(cls, name: Any, *args: Any, **kwargs: Any) -> Any:
        wants_info = kwargs.pop("output_loading_info", False)
        kwargs["use_safetensors"] = True
        model, info = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
        if missing := sorted(info["missing_keys"]):
            raise OSError(f"The saved weights lack {', '.join(missing)}. Restore the file.")
        return (model, info) if wants_info else model

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        super().save_pretrained(save_directory, *args, **kwargs)
        # Whatever the umask says, safetensors lets only the owner read its files.
        for path in Path(save_directory).glob("*.safetensors"):
            if path.with_name("config.json").exists():
                shutil.copymode(path.with_name("config.json"), path)
