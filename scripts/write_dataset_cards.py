"""Renew `dataset_cards/` from the template that `hf-xfer dataset` uses."""

from pathlib import Path

from hf_xfer.hub.cards import dataset_card
from hf_xfer.hub.export import describe
from hf_xfer.io.files import write_text
from hf_xfer.studies.study_file import PRESETS
from hf_xfer.tasks import load_study

for preset in (path.stem for path in PRESETS.glob("*.yaml")):
    card = dataset_card(describe(load_study(preset)), preset)
    write_text(Path(__file__).parents[1] / "dataset_cards" / f"{preset}.md", card)
