"""What the recipes for models of transformers have in common, in both tasks."""

from abc import abstractmethod
from typing import Any

from pydantic import JsonValue

from ...errors import UserError
from ...studies.recipe import Job, Recipe
from ...studies.users_code import code_digest


class StockRecipe[AnyJob: Job[Any]](Recipe[AnyJob]):
    is_data_parallel = follows_launcher = True

    @abstractmethod
    def model(self, job: AnyJob, tokenizer: Any) -> Any:
        """The model to train, for the target's tokenizer. torch is already seeded for the run."""

    def checked_model(self, job: AnyJob, tokenizer: Any) -> Any:
        if not hasattr(model := self.model(job, tokenizer), "save_pretrained"):
            raise UserError(
                f"{type(self).__name__}.model returned a {type(model).__name__}. "
                "Return a model of transformers."
            )
        return model

    def fingerprint(self) -> str:
        """Of a user's `model`, so that a folder never mixes the runs of two architectures."""
        is_ours = type(self).__module__.startswith("hf_xfer.")
        return "" if is_ours else code_digest(self.model)

    def facts(self) -> dict[str, JsonValue]:
        """Anything more for a run's record and card."""
        return {}
