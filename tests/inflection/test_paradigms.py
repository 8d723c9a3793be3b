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


def test_one_lemmas_forms_leave_another_lemmas_guesses_alone(best_model):
    inflector, known = hf_xfer.open_inflector(best_model), [("ser", "somos", "V;IND;PRS;1;PL")]
    assert hf_xfer.paradigm(inflector, "zampar", known=known) == hf_xfer.paradigm(
        inflector, "zampar"
    )


def test_a_doubled_tag_makes_a_cell_of_its_own(best_model):
    known = [("ser", "somos", "V;IND;PRS;PRS;1;PL")]
    origins = {cell.tags: cell.origin for cell in hf_xfer.paradigm(best_model, known=known)}
    assert (origins["V;IND;PRS;PRS;1;PL"], origins["V;IND;PRS;1;PL"]) == ("given", "predicted")
