import sys

import pytest
from helpers import cli, run
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hf_xfer import UserError
from hf_xfer.tasks import load_study

STUDY = """\
task: inflection
target: {name: no, train: words.tsv, dev: words.tsv}
sources: {sv: words.tsv}
target_sizes: [1_0]
conditions: [none, original]
seeds: 3
training:
  learning_rate: 1e-3
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "words.tsv").write_text("a\tb\tV\n")

    def load(text, *overrides):
        (tmp_path / "study.yaml").write_text(text, "utf-8")
        return load_study(tmp_path / "study.yaml", overrides)

    return load


def test_values_mean_what_was_typed(load, tmp_path):
    study = load("\ufeff" + STUDY.replace("\n", "\r\n"), "training.epochs=7", "seeds=[1, 2]")
    assert (study.target.name, study.target_sizes, study.seeds) == ("no", [10], [1, 2])
    assert study.target.train == [str(tmp_path / "words.tsv")]
    settings = study.sweeps["paper"].settings({})
    assert (settings.learning_rate, settings.epochs) == (0.001, 7)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "seed", "line 6: seed: unknown key. Did you mean 'seeds'"),
        ("train:", "trian:", "line 2: target.trian: .*'train'"),
        ("learning_rate", "learning-rate", "line 8: .*'learning_rate'"),
        ("original", "orginal", "line 5: .*'original'"),
        ("sv: words", "sv: missing", "line 3: .*missing.tsv does not exist"),
        ("sv: words.tsv", "sv: 'conll2017:swedsh'", "line 3: .*conll2017:swedish"),
        ("seeds: 3", "seeds: [1, 1]", "line 6: .*twice"),
        ("seeds: 3", "seeds: 3\nseeds: 4", "line 7: .*only once"),
        ("seeds: 3", f"seeds: {list(range(6000))}", "12,000 runs"),
        ("1e-3", "-1", "line 8: .*greater than 0"),
        ("  learning", "\tlearning", "line 8: not valid YAML"),
        ("sources: {sv: words.tsv}", "", "needs a source"),
        ("seeds: 3", "seeds: &a [*a]", "too deep"),
    ],
)
def test_mistakes_are_named_with_their_line(load, old, new, message):
    with pytest.raises(UserError, match=f"study.yaml.*{message}"):
        load(STUDY.replace(old, new))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(
    st.sampled_from(
        "task target target.name target.train sources sources.x seeds conditions training pair "
        "training.epochs target_sizes exclude recipe seeds.x benchmarks".split()
    ),
    st.lists(st.sampled_from([*"[]{}:, -'1a&*!", "null", "lm", "1e9", "none"]), max_size=6).map(
        "".join
    ),
)
def test_any_override_gives_a_study_or_a_clear_error(load, key, value):
    try:
        study = load(STUDY, f"{key}={value}")
    except UserError as error:
        assert "--set" in str(error) or "study.yaml" in str(error)
    else:
        assert study.runs(lambda role, name: 5)


def test_presets_expand_to_the_papers_tables():
    table_4 = load_study("jin-kann-2017")
    assert len(table_4.runs(None)) == 360
    table_1 = load_study("dhar-bisazza-2018").runs(None)
    assert [run.condition for run in table_1] == ["none", "joint", "none"]
    assert len(load_study("dhar-bisazza-small").runs(None)) == 21
    pair = load_study("sigmorphon-2019", ["pair=zulu--swahili"])
    assert (pair.target.name, list(pair.sources)) == ("swahili", ["zulu"])


def test_a_mistake_exits_with_2_and_creates_nothing(tmp_path):
    result = cli("study", "jin-kann-2017", "--set", "seedz=1", "--out", tmp_path / "out", status=2)
    assert "'seeds'" in result.stderr and not result.stdout
    assert not (tmp_path / "out").exists()


def test_checking_a_study_and_reporting_need_no_torch():
    code = "import sys, hf_xfer.cli.main, hf_xfer.api.studying, hf_xfer.reporting.writing"
    assert run([sys.executable, "-c", f"{code}; print('torch' in sys.modules)"]).stdout == "False\n"
