"""Every sentence of a report must agree with its tables, whatever the results are.

Each kind of sentence has a check that reads the CSV files alone. A sentence without one fails.
"""

import itertools
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import event, given, note, settings
from hypothesis import strategies as st
from made_up_results import content_of, inflection_study, lm_study, place, tables_of

NUMBER = r"[+-]?[\d.]+"
FIGURES = rf"({NUMBER})(?: points|%)(?: \(([^)]*)\))?"
SOURCES, TARGETS, RECIPES = ("ca", "ru", "ar"), ("es", "sk"), ("paper", "best")
WAYS = {"transliterated": "romanize", "pre-training": "pretrain"}
PERTURBATIONS = ("romanize", "l-ciph", "t-ciph", "l-emb", "t-emb")
MENTIONS = {
    "source": ("(ca|ru|ar)", str),
    "target": ("(es|sk)", str),
    "recipe": ("(paper|best)", str),
    "condition": (f"({'|'.join([*WAYS, *PERTURBATIONS])})", lambda word: WAYS.get(word, word)),
    "measure": (r"(\w+) agreement", "agreement, {}".format),
    "target_size": (r"with (\d+)", int),
    "source_size": (r"(\d+) (?:\w+ of|source)", int),
}
CHECKS = []


def checks(pattern):
    return lambda check: CHECKS.append((re.compile(pattern), check))


def near(text, value, digits=1):
    return abs(float(text) - value) <= 0.5001 * 10**-digits


def named(rows, phrase, *, usual=True):
    """The rows that a phrase such as `ca for es with 50 examples` can mean."""
    wanted = {
        key: read(match[1])
        for key, (pattern, read) in MENTIONS.items()
        if (match := re.search(rf"\b{pattern}\b", phrase))
    }
    if usual and "condition" not in wanted:
        rows = [row for row in rows if row["condition"] not in WAYS.values()] or rows
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def the_row(rows, phrase):
    (row,) = named(rows, phrase)  # a sentence must leave no doubt which it means
    return row


def where(rows, **wanted):
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def benefit(row):
    return -row["difference"] if row["measure"] == "perplexity" else row["difference"]


def check_figures(row, value, brackets):
    assert near(value, row["difference"])
    if interval := re.search(rf"interval ({NUMBER}) to ({NUMBER})", brackets or ""):
        assert near(interval[1], row["low"]) and near(interval[2], row["high"])
    if verdict := re.search(r"(?:^|, )([a-z ]+)$", brackets or ""):
        assert verdict[1] == (
            "significant" if row["verdict"] in ("gain", "loss") else row["verdict"]
        )


def check_effect(row, text):
    verb, *figures, clause = re.fullmatch(rf"(\w+):? {FIGURES}(?:, which (.*))?", text).groups()
    check_figures(row, *figures)
    said = {"helps": "gain", "hurts": "loss"}.get(verb) or clause.removeprefix("is ")
    assert row["verdict"] == said.replace("one seed cannot confirm", "needs more seeds")


def check_counts(rows, text):
    assert int(re.search(r"(\d+) comparison", text)[1]) == len(rows)
    for verb, verdict in ("helps", "gain"), ("hurts", "loss"):
        said = re.search(rf"{verb} in (\d+)", text)
        assert (int(said[1]) if said else 0) == len(where(rows, verdict=verdict))
    assert ("cannot be tested" in text) == all(row["p"] is None for row in rows)


def check_largest(rows, sign, phrase, value, flag):
    row = the_row(rows, phrase)
    assert near(value, row["difference"]) and sign * benefit(row) > 0
    assert sign * benefit(row) == pytest.approx(max(sign * benefit(each) for each in rows))
    assert bool(flag) == (row["verdict"] not in ("gain", "loss"))


@checks(r"(In perplexity, |With \d+ [\w ]+, )?([Aa]gainst the repeated.*?, )?[Aa]dding (.*)")
def verdict(tables, opening, base, text):
    prefix = "perplexity-" * ("perplexity-transfer" in tables and "perplexity" in (opening or ""))
    rows = tables[f"{prefix}transfer"]
    assert {row["other_condition"] for row in rows} == {"matched" if base else "none"}
    first, *second = text.rstrip(".").split(". Against the repeated target")
    if first.startswith("a source"):
        check_counts(rows, first)
        if ends := re.search(rf"comparisons \(({NUMBER}).*?(?: to ({NUMBER}).*)?\)", first):
            values = [row["difference"] for row in rows]
            assert near(ends[1], min(values)) and near(ends[2] or ends[1], max(values))
        size = rf" \(({NUMBER})(?: points|%)(, not significant)?\)"
        cases = re.findall(rf"largest (gain|loss) is from (.*?){size}", first)
        for kind, *case in cases:
            check_largest(rows, 1 if kind == "gain" else -1, *case)
        by_target = re.findall(rf"\b(es|sk)(?: gains most)? from (.*?){size}", first)
        for target, *case in by_target:
            check_largest(where(rows, target=target), 1, *case)
        assert bool(cases or by_target) == any(r["verdict"] in ("gain", "loss") for r in rows)
    else:
        clauses = first.split("; adding ")
        assert len(clauses) == len(rows)
        for clause in clauses:
            subject, effect = re.fullmatch(r"(.*?) ((?:helps|hurts|gives).*)", clause).groups()
            check_effect(the_row(rows, subject), effect)
    matched = where(tables.get(f"{prefix}controls", []), other_condition="matched")
    assert bool(second) == bool(matched)
    for each in second:
        if single := re.search(", it (.*)", each):
            check_effect(*matched, single[1])
        else:
            check_counts(matched, each)


@checks(r"This study cannot say whether a source helps: that takes.*")
def no_contrast(tables):
    assert "transfer" not in tables


def unproven(tables):
    """The contrasts with a control that a gain does not survive, and all that were checked."""

    def key(row):
        return [row[name] for name in (*place("none")._fields, "measure")]

    gains = [key(row) for row in where(tables.get("transfer", []), verdict="gain")]
    checked = [row for row in tables.get("controls", []) if key(row) in gains]
    return [row for row in checked if row["verdict"] != "gain"], checked


@checks(
    r"A control (.*?)\. Against .*? \((\w+)\), (?:(?:none|(\d+)) of the (\d+) gains .* At worst, )?"
    rf"(.*) gives {FIGURES}\."
)
def control(tables, does, name, some, every, subject, *figures):
    failed, checked = (where(rows, other_condition=name) for rows in unproven(tables))
    check_figures(row := the_row(checked, subject), *figures)
    assert row in failed and (int(every) - int(some or 0) if every else 1) == len(failed)
    assert not every or int(every) == len(checked)
    assert (does == "does better") == bool(where(failed, verdict="loss"))
    assert (does == "may do as well") == all(benefit(each) > 0 for each in failed)


@checks(r"(?:For (\d+) of (\d+) comparisons, t|T)he study is too small to tell.*")
def one_seed(tables, some, every):
    rows = tables["transfer"]
    assert len(where(rows, verdict="needs more seeds")) == int(some or len(rows))
    assert int(every or len(rows)) == len(rows)


@checks(r"The study could easily miss a gain (.*)\.")
def detectable(tables, text):
    unseen = [row for row in tables["transfer"] if row["verdict"] not in ("gain", "loss")]
    for extent in text.split(" and "):
        size = np.median([row["detectable"] for row in named(unseen, extent, usual=False)])
        said = re.search(rf"under ({NUMBER})", extent)
        assert near(said[1], size) if said else size >= 100


def models(tables, phrase=""):
    rows = named(tables["accuracy"], phrase, usual=False)
    return [row for row in rows if row["condition"] != "rule baseline"]


@checks(rf"(?:Nothing|Next to nothing) was learnt(.*): no cell is above ({NUMBER})%.*")
def nothing_learnt(tables, targets, best):
    scores = [r["accuracy"] for t in targets.split(" and ") for r in models(tables, t)]
    assert near(best, max(scores)) and max(scores) < 2


def baselines(tables):
    """One for each target and size, though each recipe's rows show it."""
    rows = where(tables["accuracy"], condition="rule baseline")
    return {(row["target"], row["target_size"]): row for row in rows}.values()


def beaten_by_rules(tables):
    for rules in baselines(tables):
        alike = where(models(tables), target=rules["target"], target_size=rules["target_size"])
        if round(rules["accuracy"], 1) > round(best := max(r["accuracy"] for r in alike), 1):
            yield rules | {"best": best}


@checks(r"The rule baseline, which uses no source, beats every model(?: in (\d+) of .*)?: (.*)\.")
def rules(tables, count, text):
    beaten = list(beaten_by_rules(tables))
    assert len(beaten) == int(count or len(baselines(tables)))
    for case in text.split("; "):
        ours, best, setting = re.fullmatch(r"(.*)% against at most (.*)%(.*)", case).groups()
        row = the_row(beaten, setting)
        assert near(ours, row["accuracy"]) and near(best, row["best"])


@checks(r"The sources rank on dev data(.*?): (.*)\.")
def ranking(tables, setting, text):
    rows, places = named(tables["sources"], setting), re.findall(r"(.*?) \((.*?)%\)", text)
    values = [float(value) for _, value in places]
    assert len(values) > 1 and values == sorted(set(values), reverse=True)
    said = {source: value for names, value in places for source in re.findall(r"\b\w\w\b", names)}
    assert len(said) == len(rows)
    assert all(near(said[row["source"]], row["dev_accuracy"]) for row in rows)


def leads(tables, source, setting):
    """A leader's contrasts with the other sources."""
    rows = named(tables["source-pairs"], setting)
    assert not [row for row in where(rows, other_source=source) if benefit(row) > 0]
    return where(rows, source=source)


@checks(r"In [\w ]+, one source is significantly ahead of all others in (\d+) of \d+ settings(.*)")
def leaders(tables, count, text):
    cases = [case for case in text.strip(":. ").split("; ") if case and "more" not in case]
    assert len(cases) + sum(map(int, re.findall(r"(\d+) more", text))) == int(count)
    for case in cases:
        assert {row["verdict"] for row in leads(tables, *case.split(" ", 1))} == {"gain"}


@checks(r"In (?:\w+ accuracy|\w+ agreement|perplexity), ((?:ca|ru|ar)\b.*)\.")
def leader(tables, text):
    for clause in text.split("; "):
        first, *others = re.findall(r"\b(?:ca|ru|ar)\b", clause)
        rows = leads(tables, first, re.sub(r"\b(?:ca|ru|ar)\b", "", clause))
        if "tie for" in clause:
            assert set(others) == {row["other_source"] for row in where(rows, difference=0)}
        else:
            beaten = re.findall(r"\b(?:ca|ru|ar)\b", clause.split(", but")[0])[1:]
            assert set(beaten) == {row["other_source"] for row in where(rows, verdict="gain")}
            assert all(benefit(row) > 0 for row in rows)


@checks(rf"Against (\w+), the recipe (\w+) gives ({NUMBER})(?: to ({NUMBER}))?.*? in (\d+) (.*)")
def recipes(tables, earlier, later, low, high, count, text):
    rows = where(tables["recipes"], recipe=later, other_recipe=earlier)
    values = [row["difference"] for row in rows]
    assert len(rows) == int(count) and near(low, min(values)) and near(high or low, max(values))
    said = [int(each) for each in re.findall(r"\d+", text)] or [0, 0]
    assert said == [len(where(rows, verdict=verdict)) for verdict in ("gain", "loss")]


@checks(r"Within a target, the rank correlation .* is (.*): (.*)\.")
def overlap(tables, text, outcome):
    said = {kind: value for value, kind in re.findall(rf"({NUMBER}) for (\w+)", text)}
    for row in tables["overlap"]:
        assert near(said[row["shared"]], row["correlation"], 2)
        assert (row["shared"] in outcome) == (row["p"] < 0.05)


def mechanisms_of(tables, gain):
    keys = ("target", "target_size", "recipe", "source_size")
    rows = where(tables["mechanisms"], **{key: gain[key] for key in keys})
    return [row for row in rows if row["source"] in (gain["source"], "none")]


def gaining(tables, subject):
    gain = the_row(tables["transfer"], subject)
    assert gain["verdict"] == "gain"
    found = where(mechanisms_of(tables, gain), verdict="gain")
    return {row["question"]: row["difference"] for row in found}


@checks(r"For (.*), a significant gain comes from (.*)\.")
def mechanisms(tables, subject, text):
    said = dict(re.findall(rf"(?:^|, | and )(.*?) \(({NUMBER}) points\)", text))
    found = gaining(tables, subject)
    assert said.keys() == found.keys() and all(near(said[name], found[name]) for name in said)


@checks(r"None of the mechanisms that were tested shows a significant gain for (.*)\.")
def no_mechanism(tables, subjects):
    assert not any(gaining(tables, subject) for subject in subjects.split(" or "))


@checks(r"Where a source helps, a significant gain comes from (.*)\.")
def counted_mechanisms(tables, text):
    gains = where(tables["transfer"], verdict="gain", condition="original")
    rows = [r for r in tables["mechanisms"] if any(r in mechanisms_of(tables, g) for g in gains)]
    said = re.findall(r"(?:^|, | and )(.*?) \((\d+) of (\d+) tests?\)", text)
    assert {name for name, *_ in said} == {r["question"] for r in where(rows, verdict="gain")}
    for name, some, every in said:
        own = where(rows, question=name)
        assert (int(some), int(every)) == (len(where(own, verdict="gain")), len(own))


@checks(r"Against original, (.*)")
def perturbations(tables, text):
    rows = tables["perturbations"]
    if len(rows) == 1:
        subject, *figures = re.fullmatch(rf"(.*) gives {FIGURES}\.", text).groups()
        return check_figures(the_row(rows, subject), *figures)
    check_counts(rows, text)
    for word, subject, *figures in re.findall(rf"largest (\w+) is for (.*?): {FIGURES}", text):
        check_figures(row := the_row(rows, subject), *figures)
        sign = 1 if word == "rise" else -1
        assert 0 < sign * row["difference"] == max(sign * each["difference"] for each in rows)
    assert "largest drop" in text or not where(rows, verdict="loss")
    return None


def learnt_agreement(tables):
    fields = (*place("none")._fields, "measure")
    return {
        row["target"]
        for row in tables["baseline"]
        if row["low"] > 0
        and where(tables["agreement"], **{key: row[key] for key in fields})[0]["low"] > 50
    }


@checks(r"Nothing was learnt about agreement(.*) that this study can show.*")
def no_agreement(tables, targets):
    assert not learnt_agreement(tables) & set(targets.split() or TARGETS)


@checks(r"Coverage is low: all models know the words of only (.*?)\. .*")
def coverage(tables, text):
    for some, every, phrase in re.findall(r"(\d+) of (\d+) items of (\w+ \w+(?: in \w+)?)", text):
        row = named(tables["agreement"], phrase)[0]
        assert (row["items"], row["of"]) == (int(some), int(every))
        assert row["items"] < 0.8 * row["of"]


@checks(r"A tagger fitted on the source is .* in (\d+) of (\d+) cells?\.")
def probe(tables, some, every):
    rows = [row for row in tables["probe-contrasts"] if row["p"] is not None]
    sides = (where(rows, other_condition=name) for name in ("untrained", "majority"))
    pairs = [{row["verdict"] for row in pair} for pair in zip(*sides, strict=True)]
    assert (int(some), int(every)) == (pairs.count({"gain"}), len(pairs))


@checks(r"There is no test set, so the scores.* are on dev data\..*")
def on_dev(tables):
    assert {row["split"] for row in tables["accuracy"]} == {"dev"}


def check_contrasts(tables, levels, score):
    """Each difference is that of two cells of the main table, and each verdict follows from p."""
    fields = place("none")._fields
    for row in (row for rows in tables.values() for row in rows if "verdict" in row):
        is_found = row["p"] is not None and row["p"] < 0.05
        assert (row["verdict"] in ("gain", "loss")) == is_found
        leaves_out_zero = row["low"] > 0 or row["high"] < 0
        assert not is_found or (
            leaves_out_zero and (row["verdict"] == "gain") == (benefit(row) > 0)
        )
        assert row["p"] is None or leaves_out_zero == (row["verdict"] != "not significant")
        cell = {key: row[key] for key in fields}
        other = {key: row.get(f"other_{key}", row[key]) for key in fields}
        own = [each for each in levels if each.get("measure", row["measure"]) == row["measure"]]
        for first, second in zip(where(own, **cell), where(own, **other), strict=False):
            assert row["difference"] == pytest.approx(first[score] - second[score], abs=1e-4)


def check_report(content):
    tables = tables_of(content)
    findings = [content.verdict, *content.caveats, *content.others]
    for finding in findings:
        text = re.sub(r"(?<=\d),(?=\d{3})", "", finding.replace("\u2212", "-"))
        matches = [(match, check) for rule, check in CHECKS if (match := rule.fullmatch(text))]
        assert len(matches) == 1, text
        ((match, check),) = matches
        note(text)
        event(check.__name__)  # --hypothesis-show-statistics counts them
        check(tables, *match.groups())
    assert len(re.findall(r"\.(?: |$)", content.verdict)) <= 2
    # What must be said, is.
    if "was learnt:" not in content.verdict:
        for row in unproven(tables)[0]:
            assert any(f"({row['other_condition']})" in each for each in content.caveats)
    return tables


def some_of(names, least=1, most=None):
    return st.lists(st.sampled_from(names), min_size=least, max_size=most, unique=True)


@st.composite
def studies(draw, usual, others, scores):
    """The true scores of a study's cells, how many seeds it has, and what becomes of its runs."""
    conditions = draw(st.sampled_from([["none", usual]] * 4 + [[usual], ["none"]]))
    axes = [conditions + draw(some_of(others, 0, 4)), draw(some_of(SOURCES))]
    varied = draw(some_of(range(4), 0, 2))
    for axis, values in enumerate([(1000, 4000), TARGETS, (50, 200), RECIPES]):
        axes.append(values if axis in varied else values[:1])
    # Few distinct scores make ties.
    rng, levels = draw(st.randoms(use_true_random=True)), draw(scores)
    truth = {place(*each): rng.choice(levels) for each in itertools.product(*axes)}
    failing, spared = draw(st.sampled_from([0, 0, 0.3])), next(reversed(truth))

    def edit(record):
        if rng.random() < failing and [record[key] for key in spared._fields] != list(spared):
            record["status"] = "failed"

    seeds = draw(st.sampled_from([3, 3, 3, 1, 2, 5]))
    missing = draw(st.sampled_from([0, 0, 0, 4])) % (seeds * len(truth))
    return truth, {"seeds": seeds, "edit": edit, "missing": missing}


INFLECTION_SCORES = some_of([0.6, 0.2, 0, 0.25, 0.01, 0.9, 1.1], 1, 4)


@settings(max_examples=120)
@given(
    studies("original", ["matched", "copy", *PERTURBATIONS], INFLECTION_SCORES),
    st.fixed_dictionaries(
        {
            "noise": st.sampled_from([0.02, 0, 0.3]),
            "rules": st.sampled_from([0, 0.25, 0.7]),
            "splits": st.sampled_from([("dev", "test"), ("dev", "test"), ("dev",), ("test",)]),
            "options": st.fixed_dictionaries({"resample_target": st.booleans()}),
        }
    ),
)
def test_findings_on_inflection_agree_with_the_tables(study, options):
    truth, fate = study
    with tempfile.TemporaryDirectory() as folder:
        content = content_of(inflection_study(Path(folder), truth, **fate, **options))
    tables = check_report(content)
    check_contrasts(tables, tables["accuracy"], "accuracy")
    best = max(row["accuracy"] for row in models(tables))
    assert ("was learnt" in content.verdict) == (round(best, 1) < 2)
    said = " ".join(content.caveats)
    assert ("rule baseline" in said) == any(beaten_by_rules(tables))
    assert ("on dev data" in said) == ("test" not in options["splits"])
    assert ("unfinished" in content.findings[0]) == bool(fate["missing"])


LM_SCORES = some_of([(0.8, 60, 0.5), (0.6, 90, 0.1), (0.5, 60, 0.2), (0.95, 300, 0.3)], 1, 3)


@given(
    studies("joint", ["matched", "shuffled", "pretrain"], LM_SCORES),
    st.sampled_from([400, 400, 400, 0]),
    st.sampled_from([1, 0.5]),
)
def test_findings_on_language_models_agree_with_the_tables(study, items, covered):
    truth, fate = study
    with tempfile.TemporaryDirectory() as folder:
        content = content_of(lm_study(Path(folder), truth, items=items, covered=covered, **fate))
    tables = check_report(content)
    check_contrasts(tables, tables.get("agreement", []), "accuracy")
    if items:
        assert ("Nothing was learnt" in content.verdict) == (not learnt_agreement(tables))
        assert any("Coverage is low" in each for each in content.caveats) == (covered < 1)


def test_shuffled_text_is_a_control_for_joint_training_and_not_for_pretraining(tmp_path):
    truth = {place(name): (0.7, 100, 0.5) for name in ("none", "joint", "pretrain", "shuffled")}
    tables = tables_of(content_of(lm_study(tmp_path, truth)))
    rows = [row for table in tables.values() for row in table]
    assert {r["condition"] for r in rows if r.get("other_condition") == "shuffled"} == {"joint"}
