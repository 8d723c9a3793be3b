"""The grid of runs that a study's keys span."""

import pytest

from hf_xfer import UserError
from hf_xfer.tasks import load_study

MATRIX = {
    "task": "inflection",
    "targets": {"sk": "conll2017:slovak", "czech": "conll2017:czech"},
    "sources": {name: f"conll2017:{name}" for name in ("czech", "slovak", "italian")},
    "source_size": [100],
    "target_sizes": [50],
    "conditions": ["original"],
}


def runs(**changes):
    return load_study(MATRIX | changes).runs(None)


def test_a_language_is_never_its_own_source_whatever_it_is_called():
    assert [(run.target, run.source) for run in runs()] == [
        ("sk", "czech"),
        ("sk", "italian"),
        ("czech", "slovak"),
        ("czech", "italian"),
    ]
    slovak = load_study(MATRIX).targets["sk"]
    assert slovak.train + slovak.dev + slovak.test == [
        f"conll2017:slovak-{split}" for split in ("train-medium", "dev", "test")
    ]


def test_spellings_of_one_condition_are_one_run():
    spellings = ["l-emb+sep", "l-emb-sep", "sep+l-emb:1.0", "original+l-emb-sep"]
    assert {run.condition for run in runs(conditions=spellings)} == {"l-emb-sep"}
    assert len(runs(conditions=spellings)) == len(runs(conditions=["original", "l-ciph:0"])) == 4
    assert runs(conditions=["l-emb+sep"], exclude=[{"condition": "sep+l-emb", "target": "sk"}]) == [
        run.model_copy(update={"id": run.id.removeprefix("czech-")})
        for run in runs(conditions=["l-emb-sep"])[2:]
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"exclude": [{"condition": "l-cyph"}]}, "Did you mean 'l-ciph'"),
        ({"exclude": [{"source": "itallian"}]}, "Did you mean 'italian'"),
        ({"exclude": [{"target": "check"}]}, "Did you mean 'czech'"),
        ({"exclude": [{"recipe": "papr"}]}, "Did you mean 'paper'"),
        ({"exclude": [{"target_size": 500}]}, "no target_size 500"),
        ({"exclude": [{"condition": "l-ciph"}]}, "'l-ciph' is not under `conditions`"),
        ({"exclude": [{"recipe": "best"}]}, "'best' is not under `recipe`"),
        ({"perturbations": {"mine": lambda rows, rng: rows}}, "mine: no run uses it"),
        ({"exclude": [{"sorce": "czech"}]}, "Did you mean 'source'"),
        ({"conditions": ["l-ciph:50"]}, "from 0 to 1"),
        ({"conditions": ["l-ciph:nan"]}, "from 0 to 1"),
        ({"conditions": ["copy:0.5"]}, "no strength"),
        ({"conditions": ["l-emb:0.2+l-emb-sep"]}, "two strengths"),
        ({"recipe": "lstm"}, "not a recipe for inflection"),
        ({"training": {"members": 2}}, "training.members: unknown key"),
        ({"training": {"paper": {"epoch": 2}}}, "training.paper.epoch: .*'epochs'"),
        ({"training": {"epochs": [2, 2]}}, "twice"),
        ({"sources": {}, "conditions": ["none"]}, "source_size: there is no source"),
        ({"held_out_size": 5}, "for `task: lm`"),
        ({"target": {"name": "x", "train": "conll2017:czech"}}, "`target` or `targets`"),
        ({"perturbations": {"copy": "mine.py:f"}}, "built in"),
        ({"perturbations": {"mine": "mine.py"}}, "FILE.py:FUNCTION"),
    ],
)
def test_nothing_is_accepted_and_then_ignored(changes, message):
    with pytest.raises(UserError, match=message):
        load_study(MATRIX | changes)


def test_part_of_a_study_can_be_run_without_editing_its_other_keys():
    study = MATRIX | {
        "conditions": ["original", "l-ciph", "mine"],
        "perturbations": {"mine": lambda rows, rng: rows},
        "exclude": [{"condition": "l-ciph", "source": "italian"}],
    }
    assert load_study(study, ["conditions=original"]).runs(None) == runs()


def test_a_file_with_a_column_of_languages_is_not_taken_for_one_language(tmp_path):
    every, own = tmp_path / "every.tsv", tmp_path / "ca.tsv"
    every.touch(), own.touch()
    targets = {"es": {"train": every}, "pt": {"train": every}, "ca": {"train": own}}
    study = load_study(MATRIX | {"targets": targets, "sources": {"it": every, "catalan": own}})
    assert {target: list(study.source_groups(target)) for target in targets} == {
        "es": ["it", "catalan"],
        "pt": ["it", "catalan"],
        "ca": ["it"],
    }


def test_a_setting_goes_to_the_recipes_that_have_it_or_to_the_one_named():
    training = {"epochs": 7, "members": 2, "best": {"epochs": [1, 2]}}
    study = load_study(MATRIX | {"recipe": ["paper", "best"], "training": training})
    assert study.sweeps["paper"].settings({}).epochs == 7
    assert study.sweeps["best"].settings({"epochs": 2}).members == 2
    assert [run.id for run in study.runs(None)[:3]] == [
        "sk-czech-50-original-paper-seed1",
        "sk-czech-50-original-best-epochs=1-seed1",
        "sk-czech-50-original-best-epochs=2-seed1",
    ]
