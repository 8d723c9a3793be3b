"""What pushing needs to know of folders and repositories in format 1."""

import json
import re
from pathlib import Path
from typing import Any

_TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
_MODULES = (
    *("attention_decoder", "configuration_inflector", "configuration_lstm", "edit_network"),
    *("gru", "gru_network", "modeling_inflector", "modeling_lstm", "pipeline_inflection"),
    *("search", "stacked_ops", "strict_loading", "tokenization_inflection"),
)
# Its records do not list a model's files.
MODEL_FILES = (
    "config.json",
    "generation_config.json",
    "model.safetensors",
    *_TOKENIZER,
    *(f"tokenizer-*/{name}" for name in _TOKENIZER),
    *(f"{module}.py" for module in _MODULES),
)
# Its repositories do not list what was pushed. These are the names at the top, or in a run.
PUSHED = re.compile(
    r"(runs/[^/]+/)?({})|runs/[^/]+/README\.md|report/(table|figure)-[^/]+\.(md|tex|csv|pdf)".format(
        "|".join(
            re.escape(name).replace(r"\*", "[^/]+")
            for name in (
                *MODEL_FILES,
                *("record.json", "predictions.tsv", "analysis.json", "cipher.json", "lexicon.json"),
            )
        )
    )
)
STAND_IN = "lemma"  # for the user's own word, which its records and cards have as an example
_STRING = r'"(?:[^"\\]|\\.)*"'
_CARD_CHANGES = (
    (rf"\*\*tokenizer\({_STRING}(?=, {_STRING})", f'**tokenizer("{STAND_IN}"'),
    (rf"\*\*tokenizer\({_STRING}(?=, return_tensors)", '**tokenizer(""'),
    (r" `lexicon\.json` holds its\ntraining rows of the target language[^\n]*", ""),
    (r"(?s)\n- cc-by-sa-4\.0(?=\n.*\| Wikipedia's contributors \|)", "\n- cc-by-sa-3.0\n- gfdl"),
    (r"(?<=\| Wikipedia's contributors \| )cc-by-sa-4\.0", "cc-by-sa-3.0, gfdl"),
    # Old wording would pass for an edit, and so keep the name of an earlier target.
    (r"Training text for (language models of) (.*), alone", r"Text for \1 each target (\2), alone"),
    (
        r"Training sets for inflecting (.*), (alone.*) perturbed\nas in Jin",
        r"Rows for inflecting each target (\1), \2\nperturbed as the table of conditions says, "
        "after Jin",
    ),
    ("is in the order of the first epoch", "is shuffled by the run's seed"),
)


def current_card(text: str) -> str:
    """A card without the user's example, and without the sentences that would be wrong."""
    for pattern, replacement in _CARD_CHANGES:
        text = re.sub(pattern, replacement, text)
    return text


def without_cluster_names(manifest: Path) -> bytes:
    """A benchmark may name a cluster of items by its sentence. Reports need only the numbers."""

    def numbered(part: dict[str, Any]) -> dict[str, Any]:
        if isinstance(cluster := part.get("cluster"), dict) and "names" in cluster:
            cluster["names"] = [str(number) for number in range(len(cluster["names"]))]
        return part

    content = json.loads(manifest.read_bytes(), object_hook=numbered)
    return json.dumps(content, ensure_ascii=False, indent=1).encode() + b"\n"
