import openpyxl
import pandas
import pytest

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.word_lists import Reading, describe_word_list, read_questions, read_rows

NOUNS = ["kasi kasi SG", "kasi kasimu PL", "poku poku SG", "poku pokumu PL"]
VERBS = ["kasi nakasi PRS;1;SG", "kasi kikasi PRS;2;SG", "kasi nakasiki PST;1;SG"]


def test_a_grid_has_a_row_for_each_filled_cell(read, cases):
    assert read("wide.csv")[3:7] == [
        "kasi nakasiki PST;1;SG",
        "poku napoku PRS;1;SG",
        "poku kipoku PRS;2;SG",
        "poku napokuku PST;1;SG",
    ]
    assert len(hf_xfer.read_word_list(cases / "wide.csv")) == 10
    assert len(read_questions(cases / "wide.csv", Reading())) == 12
    assert read("wide-class.csv")[:4] == NOUNS
    assert read("wide-pos.csv")[:2] == ["kasi kasi N;SG", "kasi kasimu N;PL"]
    assert read("wide-features.csv")[2:4] == ["kasi kasi PRS;3;SG", "kasi nakasiki PST;1;SG"]


@pytest.mark.parametrize(
    "text",
    [
        "Nouns\n\nlemma,meaning,sg,pl,Notes\nkasi,dog,kasi,kasimu,\npoku,cat,poku,pokumu,rare\n",
        ",SG,PL\nkasi,kasi,kasimu\npoku,poku,pokumu\n",
        ",Nomen,SG,PL\n0,kasi,kasi,kasimu\n1,poku,poku,pokumu\n",
        "SG,word,PL\nkasi,kasi,kasimu\npoku,poku,pokumu\n",
        "lemma,gloss,SG,PL\nkasi,dog,kasi,kasimu\nlemma,gloss,SG,PL\npoku,cat,poku,pokumu\n",
        ",kasi,poku\nSG,kasi,poku\nPL,kasimu,pokumu\n",
        "lemma,form,number\nkasi,kasi,SG\nkasi,kasimu,PL\npoku,poku,SG\npoku,pokumu,PL\n",
    ],
)
def test_tables_of_many_shapes_give_the_same_rows(read, text):
    assert read(text) == NOUNS


@pytest.mark.parametrize(
    "text",
    [
        ",PRS,,PST\nlemma,1SG,2SG,1SG\nkasi,nakasi,kikasi,nakasiki\n",
        "lemma,PRS,,PST,notes\n,1SG,2SG,1SG\nkasi,nakasi,kikasi,nakasiki,sure\n",
        "lemma,tense,1SG,2SG\nkasi,PRS,nakasi,kikasi\nkasi,PST,nakasiki,\n",
        "lemma,form,Person,Number,Tense\nkasi,nakasi,1,sg,prs\nkasi,kikasi,2,sg,prs\n"
        "kasi,nakasiki,1,sg,pst\n",
        "lemma,form,tags,person\nkasi,nakasi,1SG.PRS,1\nkasi,kikasi,SG.PRS,2\n"
        "kasi,nakasiki,1SG.PST,\n",
        "lemma,form,gloss\nkasi,nakasi,1SG-walk.PRS\nkasi,kikasi,2SG-walk.PRS\n"
        "kasi,nakasiki,1SG-walk-PST\n",
        "ID,Language_ID,Parameter_ID,Form,Segments,Lexeme_ID\n1,x,prs-1sg,nakasi,n a k a s i,kasi\n"
        "2,x,prs-2sg,kikasi,k i k a s i,kasi\n3,x,pst-1sg,nakasiki,n a k a s i k i,kasi\n",
        "form_id,lexeme,cell,phon_form,orth_form\n1,kasi,prs.1sg,n a,nakasi\n"
        "2,kasi,prs.2sg,k i,kikasi\n3,kasi,pst.1sg,n a,nakasiki\n4,kasi,pst.2sg,k i,#MISSING#\n",
    ],
)
def test_tags_may_be_spread_over_headings_and_columns(read, text):
    assert read(text) == VERBS


def test_a_feature_keeps_its_heading_where_its_value_alone_would_mislead(read):
    text = "lemma,form,subject,object,tense,polarity\na,b,1SG,,IMP,yes\na,c,,1SG,-,\n"
    assert read(text) == ["a b POLARITY=YES;SUBJECT=1SG;TENSE=IMP", "a c OBJECT=1SG"]
    frame = pandas.DataFrame(
        {"lemma": "a", "form": ["b", "c"], "pos": "V", "person": [1, None], "number": ["SG", None]}
    )
    assert [row.tags for row in read_rows(frame, Reading())] == [("V", "1", "SG"), ("V",)]


def test_headings_that_linguists_use(read):
    assert read("french-header.tsv") == ["kasi nakasi PRS;1;SG", "poku napoku PRS;1;SG"]
    assert read("gloss-header.csv") == VERBS[::2]
    assert read("lower-leipzig.tsv") == [*VERBS[::2], "poku mupoku PRS;3;PL"]
    assert read("pos-column.csv") == ["kasi kasimu N;PL", "kasi mukasi V;PL"]
    assert read("paralex.csv")[2] == "t͡ʃoku n a t͡ʃ o k u s uː FUT;1;SG"
    assert read("infinitive,past,participle\ngo,went,gone\n") == [
        "go went PAST",
        "go gone PARTICIPLE",
    ]


def test_words_that_are_also_headings_stay_rows(read):
    text = "verb\tverbs\tN;PL\nstem\tstems\tN;PL\nlemma\tlemmata\tN;PL\nbase\tbase\tN;SG\n"
    assert len(read(text)) == 4


def test_columns_go_by_heading_or_by_position_and_a_header_is_never_data(read):
    expected = read("paralex.csv")
    assert read("paralex.csv", "lemma=lexeme,form=phon_form,tags=cell") == expected
    assert read("paralex.csv", "_,lemma,tags,form") == expected
    text = "Wort\tGestalt\tZelle\nkasi\tnakasi\t1sg.prs\n"
    for columns in ("lemma,form,tags", "lemma=wort,form=Gestalt,tags=Zelle"):
        assert read(text, columns) == VERBS[:1]
    assert read("kasi,nakasi,1SG,PRS\n", "lemma,form,tags,tags") == VERBS[:1]
    assert read("lemma,form,tags\nkasi,nakasi,1SG.PRS\n", "lemma=Wort") == VERBS[:1]
    with pytest.raises(
        UserError, match=r"no column is headed 'phon_frm'. Did you mean 'phon_form'"
    ):
        read("paralex.csv", "lemma=lexeme,form=phon_frm")


@pytest.mark.parametrize(
    ("text", "message", "columns", "expected"),
    [
        (
            "Wort\tGestalt\tZelle\nkasi\tnakasi\t1SG.PRS\n",
            "--columns 'lemma=Wort,form=Gestalt,tags=Zelle'",
            "lemma=Wort,form=Gestalt,tags=Zelle",
            VERBS[:1],
        ),
        ("lemma,PL,Tok Pisin\nkasi,kasimu,dok\n", "'_=Tok Pisin'", "_=Tok Pisin", NOUNS[1:2]),
        ("lemma,PL,x\ngo,gos,went\n", "'cell=x'", "cell=x", ["go gos PL", "go went X"]),
        ("lemma,form,gloss\ngo,went,left\n", "tags=HEADING", "tags=gloss", ["go went LEFT"]),
        ("lemma,form,tags,msd\na,b,PL,x\n", "'tags=tags'", "tags=tags", ["a b PL"]),
        (
            "lemma,form,tags,evid\na,b,PST,DIR\na,c,PST,REP\n",
            "--columns 'tags=tags,tags=evid'",
            "tags=tags,tags=evid",
            ["a b PST;DIR", "a c PST;REP"],
        ),
        (
            "lemma,form,tags,evid\na,b,PST,DIR\na,c,PST,REP\n",
            "'_=evid'",
            "_=evid",
            ["a b PST", "a c PST"],
        ),
    ],
)
def test_the_advice_of_each_message_works(read, text, message, columns, expected):
    with pytest.raises(UserError, match=message):
        read(text)
    assert read(text, columns) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lemma,SG,PL,sg\na,b,c,d\n", "'SG' and 'sg' head the same cell"),
        ("lemma,SG,PL\na,b,c\nlemma,NOM,ACC\na,d,e\n", "line 3: a second header"),
        ("lemma,SG,PL\na,b,c\na,d,c\n", "lines 2 and 3: 'a' has two forms for SG"),
        ("lemma,SG,PL\na,b,c,d\n", "line 2: 4 columns"),
        (",SG,PL\nNOM,rosa,rosae\nACC,rosam,rosas\n", "no column holds lemmas"),
        ("lemma,form,tense,aspect\na,b,X1,\na,c,,X1\n", "line 3: .*both tense and aspect"),
    ],
)
def test_unclear_tables_are_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_a_treebank_is_a_list_of_its_words(read):
    expected = ["kasi nakasi V;1;SG", "de de ADP", "lo lo DET;SG", "poku pokumu N;PL"]
    assert read("words.conllu") == expected


def test_the_sheet_with_the_words_is_found_or_named(read, cases, tmp_path):
    assert len(read("extra-sheet.xlsx")) == 5
    book = openpyxl.load_workbook(cases / "extra-sheet.xlsx")
    book.create_sheet("Abbreviations").append(["plural", "PL"])
    nouns = book.create_sheet("Nouns")
    for line in [("lemma", "form", "tags"), ("kasi", "kasi", "SG"), (None, "kasimu", "PL")]:
        nouns.append(line)
    nouns.merge_cells("A2:A3")
    book.save(tmp_path / "two.xlsx")
    with pytest.raises(UserError, match=r"several sheets \(Sheet, Nouns\).*two.xlsx#Sheet"):
        read(tmp_path / "two.xlsx")
    assert read(tmp_path / "two.xlsx#nouns") == NOUNS[:2]
    with pytest.raises(UserError, match="no sheet 'Verbs'"):
        read(tmp_path / "two.xlsx#Verbs")


def test_the_account_says_what_was_read_and_what_was_not(cases):
    account = describe_word_list(cases / "wide-class.csv")
    assert account.columns == (
        ("stem", "lemma"),
        ("class", "skipped"),
        ("SG", "cell"),
        ("PL", "cell"),
    )
    assert str(account) == (
        "a grid of 6 forms, 3 lemmas and 2 bundles; lemma from 'stem'; cells from 'SG', 'PL'; "
        "left out: 'class'"
    )
    assert describe_word_list(cases / "extra-sheet.xlsx").skipped == ("the sheet 'Read me'",)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("verb,1SG,2SG\ncantar,canto,cantas\n\nnoun,SG,PL\ncasa,casa,casas\n", "a second header"),
        ("lemma,1SG,2SG\nPresent,,\ncantar,canto,cantas\nPast,,\n", "title of a section"),
        ('lemma\tform\ttags\nir\tvoy\t1SG\n"\tvas\t2SG\n', "the lemma above it"),
        (
            "lemma,form,person,negative\ngel,geldim,1,no\ngel,gelmedim,1,yes\ngit,gittin,2,no\n",
            "only the column 'negative' tells",
        ),
    ],
)
def test_what_a_person_would_read_otherwise_is_refused(read, text, problem):
    with pytest.raises(UserError, match=problem):
        read(text)


def test_every_leipzig_boundary_parts_a_translation_from_its_tags(read):
    text = "lemma,form,gloss\nVater,Väter,father\\PL\nbili,bumili,<AF>buy\nbuk,bubuk,PL~book\n"
    assert read(text) == ["Vater Väter PL", "bili bumili AF", "buk bubuk PL"]


def test_a_starred_form_is_no_form_unless_its_lemma_is_reconstructed(read):
    assert read("llover\t*lluevo\tV;1;SG\n*ped\t*pedes\tN;PL\n") == ["*ped *pedes N;PL"]


def test_a_bundle_that_semicolons_tore_apart_is_never_cut_short(tmp_path):
    def tags(line, columns):
        (tmp_path / "list.csv").write_text(line)
        return hf_xfer.read_word_list(tmp_path / "list.csv", columns=columns)[0]["tags"]

    with pytest.raises(hf_xfer.UserError, match="more tags follow"):
        tags("casa;casas;N;PL", "lemma,form,tags")
    assert tags('casa;casas;"N;PL"', "lemma,form,tags") == "N;PL"
    assert tags("casa;casas;N;PL", "lemma,form,tags,tags") == "N;PL"
    assert tags("casa;casas;N;PL", "lemma,form,tags,_") == "N"
    with pytest.raises(hf_xfer.UserError, match="more tags follow"):
        tags("lemma;form;tags;a;b\nir;voy;V;1;SG", None)
    assert tags("lemma;form;tags;tags\ncasa;casas;N;PL", "tags=tags") == "N;PL"
