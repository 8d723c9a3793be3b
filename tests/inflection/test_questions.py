import dataclasses
from collections import Counter

import hf_xfer
from hf_xfer.inflection.tags import parse_bundle

WE = "V;IND;PRS;1;PL"


def test_questions_need_no_lemmas_and_are_spread_over_open_cells(best_model):
    inflector = hf_xfer.open_inflector(best_model)
    questions = hf_xfer.paradigm(inflector, ask=20)
    cells = {(each.lemma, parse_bundle(each.tags)) for each in questions}
    assert len(cells) == 20 and cells.isdisjoint(row.cell for row in inflector.lexicon)
    assert all(max(Counter(side).values()) <= 3 for side in zip(*cells, strict=True))


def test_the_largest_word_class_does_not_get_all_the_questions(best_model):
    cells = [f"N;C{case};{number}" for case in range(15) for number in ("SG", "PL")]
    nouns = [(f"cas{'a' * at}", "casas", cells[at % len(cells)]) for at in range(1, 41)]
    questions = hf_xfer.paradigm(best_model, known=nouns, ask=20)
    assert 2 <= sum(each.tags not in cells for each in questions) <= 10


def test_a_cell_that_the_list_lacks_is_proposed_until_the_speaker_refuses_it(best_model):
    whole, lacking = hf_xfer.open_inflector(best_model), parse_bundle(WE)
    lexicon = [row for row in whole.lexicon if row.tags != lacking]
    bundles = {tags: typed for tags, typed in whole.bundles.items() if tags != lacking}
    inflector = dataclasses.replace(whole, lexicon=lexicon, bundles=bundles)

    def asked(known):
        return {parse_bundle(q.tags) for q in hf_xfer.paradigm(inflector, known=known, ask=30)}

    assert lacking in asked([]) - asked([(lexicon[0].lemma, "--", WE)])
