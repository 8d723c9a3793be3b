"""What a push sends. Of a model or a study, that is none of the user's rows unless they ask."""

import json
import re
from pathlib import Path
from typing import Literal

from ..errors import UserError
from ..io.files import digest, sha256
from ..studies import records
from ..studies.records import Record
from . import artefacts, card_edits, cards, format_1
from .artefacts import CARD, matching

Contents = dict[str, Path | bytes]  # by path in the repository
Kind = Literal["model", "data set", "study"]
_OTHER_CODE = "code_"  # starts the name of a folder for code that clashes with that at the top


def kind_of(folder: Path) -> Kind:
    if (folder / artefacts.DATASET_MANIFEST).is_file():
        return "data set"
    if (folder / records.MANIFEST).is_file():
        return "study"
    if (folder / records.RECORD).is_file():
        return "model"
    raise UserError(f"{folder} is not a finished model, a data set or a study. Give such a folder.")


def gather(folder: Path, repo_id: str, stand_ins: Path, *, with_data: bool) -> Contents:
    """Only the files that `artefacts.py` and the records name, so a new kind of file stays here.

    `stand_ins` is laid out like `folder`. It has what takes the place of files with rows: a study's
    report without them, and the cells of a model that only has a lexicon.
    """
    match kind_of(folder):
        case "data set":
            files = {p.relative_to(folder).as_posix(): p for p in artefacts.dataset_files(folder)}
            data = artefacts.read_dataset_manifest(folder)
            return {**files, CARD: cards.pushed_dataset_card(folder, data, repo_id).encode()}
        case "study":
            return _study(folder, repo_id, stand_ins, with_data)
        case "model":
            record = records.read_record(folder, Record)
            if missing := records.missing_model_files(folder, record):
                raise UserError(f"{folder} lacks {', '.join(missing)}. Restore it or train again.")
            return {
                **artefacts.model_files(folder, record),
                **_beside_a_model(folder, record, stand_ins, with_data),
                CARD: cards.pushed_model_card(folder, record, repo_id).encode(),
            }


def _record_line(record: Record, with_data: bool) -> bytes:
    fields = record.as_json()
    if "example" in fields and not with_data:
        fields["example"] = cards.shareable_example(cards.ModelFacts.model_validate(fields))
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _beside_a_model(folder: Path, record: Record, stand_ins: Path, with_data: bool) -> Contents:
    names = [*artefacts.SYMBOL_FILES, *(artefacts.ROW_FILES if with_data else ())]
    return {
        **matching(stand_ins, names),
        **matching(folder, names),
        records.RECORD: _record_line(record, with_data),
    }


def _study(folder: Path, repo_id: str, stand_ins: Path, with_data: bool) -> Contents:
    manifest, runs = records.read_manifest(folder), records.read_records(folder, Record)
    finished = [run for run in runs if run.status == "finished"]
    code = matching(folder, [f"{_OTHER_CODE}*/*.py"])  # in a study that came from the Hub
    contents: Contents = {}
    models = []
    for run in finished:
        subfolder = f"{records.RUNS}/{run.id}"
        place = artefacts.inside(folder, subfolder)
        if not (model := _model_in_a_study(folder, place, run)):
            continue
        models.append(run.id)
        files = _with_shared_code(model, code)
        files |= _beside_a_model(place, run, stand_ins / subfolder, with_data)
        files[CARD] = cards.pushed_model_card(place, run, repo_id, subfolder).encode()
        contents |= {f"{subfolder}/{name}": content for name, content in files.items()}
    card = card_edits.renew(folder, cards.study_card(manifest, finished, models, repo_id))
    path = folder / records.MANIFEST
    return {
        **code,
        **contents,
        **matching(folder if with_data else stand_ins, artefacts.REPORT_PATTERNS),
        records.RESULTS: b"".join(_record_line(run, with_data) for run in runs),
        records.MANIFEST: path if with_data else format_1.without_cluster_names(path),
        CARD: card.encode(),
    }


def _model_in_a_study(study: Path, place: Path, run: Record) -> dict[str, Path]:
    """A run's model, or nothing if it was deleted to save space. Half a model is refused."""
    if not (files := artefacts.model_files(place, run)):
        return {}
    if not any(name.endswith(".py") for name in files):  # a study from the Hub has it at the top
        top = artefacts.model_files(study, run)
        files |= {name: path for name, path in top.items() if name.endswith(".py")}
    if missing := [name for name in records.missing_model_files(place, run) if name not in files]:
        raise UserError(
            f"{place} lacks {', '.join(missing)}. Restore it, or delete that folder to push the "
            "run's results without its model."
        )
    return files


def _with_shared_code(model: dict[str, Path], shared: dict[str, Path]) -> Contents:
    """A run's model without its code, which is added to `shared`.

    transformers looks for code from the top of a repository, even for a model in a subfolder, so
    one copy serves all runs. Where another release wrote a file of the same name, the run's code
    gets a folder of its own, and its configs point there.
    """
    code = {name: path for name, path in model.items() if name.endswith(".py")}
    rest: Contents = {name: path for name, path in model.items() if name not in code}
    hashes = {name: sha256(path) for name, path in code.items()}
    if all(sha256(shared[name]) == hashes[name] for name in code.keys() & shared.keys()):
        shared |= code
        return rest
    home = _OTHER_CODE + digest(hashes)
    shared |= {f"{home}/{name}": path for name, path in code.items()}
    modules = "|".join(re.escape(name.removesuffix(".py")) for name in code)
    for name in (name for name in model if name.endswith("config.json")):
        text = model[name].read_text("utf-8")
        rest[name] = re.sub(rf'"((?:{modules})\.\w+)"', rf'"{home}/\1"', text).encode()
    return rest
