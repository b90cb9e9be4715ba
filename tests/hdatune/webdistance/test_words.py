import pytest
from hypothesis import given
from hypothesis import strategies as st

from hdatune.webdistance.words import label_words


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("Wash_Dishes", "wash dishes"),
        ("prep-dinner", "prep dinner"),
        ("Spare_Time/TV", "spare time tv"),
        ("mowLawn", "mow lawn"),
        ("TVRoom", "tv room"),
        ("watchDVDs", "watch dvds"),
        ("R1_Sleep", "sleep"),
        ("g1.Housekeeping", "housekeeping"),
        ("R1", ""),
        ("mp3_player", "mp3 player"),
        ("Room_A", "room"),
        ("Bed_to_Toilet", "bed toilet"),
        ("Out", "out"),
        ("dog's_dinner2", "dog dinner"),
        ("мытьПосуду", "мыть посуду"),
        ("Fru\u0308hstu\u0308ck", "frühstück"),
        ("खाना_बनाना", "खाना बनाना"),
        ("睡眠・ＴＶ", "睡眠 tv"),
        ("???", ""),
    ],
)
def test_labels_as_people_write_them(label, words):
    assert label_words(label) == tuple(words.split())


@given(st.text())
@pytest.mark.slow
def test_no_word_holds_a_character_of_any_query_syntax(label):
    for word in label_words(label):
        assert word == word.lower()
        assert word.split() == [word]
        assert all(character.isalnum() for character in word if character.isascii())
