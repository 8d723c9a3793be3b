import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_xfer import UserError
from hf_xfer.hub.card_edits import Card, merged, renew


def card(lines, **metadata):
    return str(Card(metadata or {"tags": ["a"]}, "".join(f"{line}\n" for line in lines)))


@given(st.lists(st.sampled_from(["same", "edit", "cut", "add", "renew", "drop", "both"])))
def test_edits_and_renewals_of_separate_lines_all_apply(fates):
    earlier, edited, new, expected = ["top"], ["top"], ["top"], ["top"]
    for number, fate in enumerate(fates):
        old, mine, ours = [f"old {number}"], [f"mine {number}"], [f"ours {number}"]
        versions = {
            "same": (old, old, old),
            "edit": (mine, old, mine),
            "cut": ([], old, []),
            "add": (old + mine, old, old + mine),
            "renew": (old, ours, ours),
            "drop": (old, [], []),
            "both": (mine, ours, mine),
        }[fate]
        for lines, part in zip((earlier, edited, new, expected), (old, *versions), strict=True):
            lines.extend([*part, f"between {number}"])
    assert merged(card(earlier), card(edited), card(new)) == card(expected)


def test_the_same_change_on_both_sides_stands_once_and_a_clash_is_told(caplog):
    assert merged(card("ab"), card("xaBb"), card("aBby")) == card("xaBby")
    assert merged(card("a"), card("Ba"), card("aB")) == card("BaB")
    assert merged(card("ab"), card("aM"), card("aN")) == card("aM")
    assert "would say: N" in caplog.text


def test_metadata_merges_by_key_and_configs_stay_true():
    one, two = {"config_name": "one", "data_files": "a"}, {"config_name": "two", "data_files": "b"}
    earlier = card("a", license="unknown", tags=["a"], size=1, configs=[one, two])
    edited = card("a", license="mit", size=1, configs=[one | {"default": True}, two])
    new = card("a", license="gfdl", tags=["b"], size=2, configs=[one | {"data_files": "c"}])
    configs = [one | {"data_files": "c", "default": True}]
    assert merged(earlier, edited, new) == card("a", license="mit", size=2, configs=configs)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_card_as_an_editor_saves_it(tmp_path, encoding, newline):
    renew(tmp_path, card("ab"))
    (tmp_path / "README.md").write_text(card("abñ").rstrip(), encoding, newline=newline)
    assert renew(tmp_path, card("Ab")) == card("Abñ")


def test_spaces_after_the_dashes_and_an_emptied_card_lose_no_metadata():
    assert Card.parse(card("a").replace("---", "--- ")) == Card.parse(card("a"))
    assert merged(card("a"), "\n", card("b")) == card("b")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"---\na: [\n---\nMine", "YAML"), (b"---\n- a\n---\nMine", "YAML"), (b"\xf1", "UTF-8")],
)
def test_a_broken_card_is_refused_and_kept(tmp_path, content, message):
    renew(tmp_path, card("a"))
    (tmp_path / "README.md").write_bytes(content)
    with pytest.raises(UserError, match=message):
        renew(tmp_path, card("b"))
    assert (tmp_path / "README.md").read_bytes() == content
