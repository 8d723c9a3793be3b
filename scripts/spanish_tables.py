"""Whole Spanish verb tables, which the 2017 task lacks: it has at most ten forms of a verb.

They are built from the templates that the verbecc package ships (Diao, Tolbert; GPL), so run
`pip install --no-deps verbecc==2.0.3` first. Some templates have errors. A verb is therefore kept
only if its table has every one-word form that the task gives for it, and there are at least three.
"""

from importlib.metadata import distribution
from xml.etree import ElementTree

from hf_xfer.inflection.tags import parse_bundle
from hf_xfer.inflection.word_lists import Row

_PERSONS = ["1;SG", "2;SG", "3;SG", "1;PL", "2;PL", "3;PL"]
_TENSES = {
    "Indicativo/presente": "V;IND;PRS",
    "Indicativo/pretérito-imperfecto": "V;IND;PST;IPFV",
    "Indicativo/pretérito-perfecto-simple": "V;IND;PST;PFV",
    "Indicativo/futuro": "V;IND;FUT",
    "Condicional/presente": "V;COND",
    "Subjuntivo/presente": "V;SBJV;PRS",
    "Subjuntivo/pretérito-imperfecto-1": "V;SBJV;PST;LGSPEC1",
    "Subjuntivo/pretérito-imperfecto-2": "V;SBJV;PST",
    "Subjuntivo/futuro": "V;SBJV;FUT",
}
_BUNDLES = {
    **{path: [f"{tense};{person}" for person in _PERSONS] for path, tense in _TENSES.items()},
    "Imperativo/afirmativo": [f"V;POS;IMP;{person}" for person in _PERSONS[1:]],
    "Gerundio/gerundio": ["V.CVB;PRS"],
    "Participo/participo": ["V.PTCP;PST;MASC;SG"],
}
_FEWEST_CHECKS = 3


def _xml(kind: str) -> ElementTree.Element:
    path = distribution("verbecc").locate_file(f"verbecc/data/xml/{kind}/{kind}-es.xml")
    return ElementTree.parse(str(path)).getroot()


def spanish_tables(task: dict[str, list[Row]]) -> list[list[Row]]:
    """`task` has the task's rows by lemma."""
    templates = {template.get("name"): template for template in _xml("conjugations")}
    tables = {}
    for verb in _xml("verbs"):
        lemma, name = verb.findtext("i", ""), verb.findtext("t", "")
        attested = {row.form for row in task.get(lemma, []) if " " not in row.form}
        if len(attested) < _FEWEST_CHECKS or name not in templates:
            continue
        stem = lemma.removesuffix(name.partition(":")[2])
        table = [
            Row(lemma, stem + ending, parse_bundle(tags), typed_tags=tags)
            for path, bundles in _BUNDLES.items()
            for tags, cell in zip(bundles, templates[name].iterfind(f"{path}/p"), strict=False)
            if (ending := cell.findtext("i", "")).isalpha()
        ]
        is_whole = len(table) == sum(map(len, _BUNDLES.values()))
        if is_whole and attested <= {lemma, *(row.form for row in table)}:
            tables[lemma] = table
    return list(tables.values())
