import pytest

from hf_xfer import UserError


def bundles(rows):
    return {row.rpartition(" ")[2] for row in rows}


@pytest.mark.parametrize(
    ("file", "count"),
    [
        ("subject-object.tsv", 2),
        ("merged-cells.tsv", 6),
        ("ud-features.tsv", 4),
        ("nested-order.tsv", 1),
    ],
)
def test_a_list_has_as_many_bundles_as_its_author_meant(read, file, count):
    assert len(bundles(read(file))) == count


@pytest.mark.parametrize("part", ["train", "new-cells"])
def test_leipzig_glosses_give_unimorphs_tags(read, part):
    unimorph = [row.replace(" V;", " ") for row in read(f"unimorph-{part}.tsv")]
    assert read(f"leipzig-{part}.tsv") == unimorph


@pytest.mark.parametrize(
    ("one", "other"), [("CAUS.PASS", "PASS.CAUS"), ("1.POSS.PL", "1PL.POSS"), ("V;Xa", "V;XA")]
)
def test_order_or_case_that_goes_with_different_forms_is_not_ignored(read, one, other):
    with pytest.raises(UserError, match=r"lines 1 and 2: .*If they are two cells"):
        read(f"kasi\tkasimu\t{one}\nkasi\tmukasi\t{other}\n")
    assert len(bundles(read(f"kasi\tkasimu\t{one}\npoku\tpokumu\t{other}\n"))) == 1


def test_joined_tags_keep_their_order(read):
    assert len(bundles(read("kasi\tkasimu\tCAUS+PASS\nkasi\tmukasi\tPASS+CAUS\n"))) == 2


def test_carelessly_ordered_alternatives_are_one_cell_unless_the_order_is_systematic(read):
    text = "dream\tdreamt\tV;PST\ndream\tdreamed\tpst;v\n"
    assert bundles(read(text)) == {"V;PST"}
    with pytest.raises(UserError, match="If they are two cells"):
        read("a\tb\tGEN.DU\na\tc\tDU.GEN\nd\te\tGEN.DU\nd\tf\tDU.GEN\n")


def test_remarks_on_alternatives_do_not_make_them_two_cells(read):
    text = "lemma,form,tags,who\ndream,dreamt,V;PST,an elder\ndream,dreamed,V;PST,a child\n"
    assert bundles(read(text)) == {"V;PST"}
