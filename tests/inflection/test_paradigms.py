"""Known forms help with the rest of a table."""

import hf_xfer
from hf_xfer.demo_data import romance


def test_known_forms_show_a_stem_that_the_lemma_hides(best_model):
    inflector = hf_xfer.open_inflector(best_model)
    borrowed = romance.conjugate(["trotar"], romance.SPANISH_ENDINGS)
    table = [("andar", form, tags) for _, form, tags in borrowed]
    given, hidden = table[::5], set(table) - set(table[::5])

    def right(known):
        return len(
            hidden & {cell[:3] for cell in hf_xfer.paradigm(inflector, "andar", known=known)}
        )

    assert right([]) == 0 and right(given) > len(hidden) / 2


def test_a_form_without_its_lemmas_stem_is_no_pattern_for_others(best_model):
    inflector, lemmas = hf_xfer.open_inflector(best_model), ["vivir", "partir", "temer"]
    known = [("ir", "voy", "V;IND;PRS;1;SG"), ("ser", "somos", "V;IND;PRS;1;PL")]
    before, after = (hf_xfer.paradigm(inflector, lemmas, known=each) for each in ([], known))
    assert [cell.form for cell in before] == [cell.form for cell in after]


def test_a_cell_that_training_lacked_is_filled_from_lemmas_that_end_alike(best_model):
    new = "V;SBJV;FUT;1;PL"
    known = [("cantar", "cantáremos", new), ("comer", "comiéremos", new)]
    table = hf_xfer.paradigm(best_model, ["saltar", "temer"], known=known)
    filled = [cell.form for cell in table if cell.tags == new and cell.confidence > 0.3]
    assert filled == ["saltáremos", "temiéremos"]


def test_a_doubled_tag_makes_a_cell_of_its_own(best_model):
    known = [("ser", "somos", "V;IND;PRS;PRS;1;PL")]
    origins = {cell.tags: cell.origin for cell in hf_xfer.paradigm(best_model, known=known)}
    assert (origins["V;IND;PRS;PRS;1;PL"], origins["V;IND;PRS;1;PL"]) == ("given", "predicted")
