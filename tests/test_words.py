"""Sample sentences are model-written."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot.core.words import fold, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L’aghe, e la TIERE!", ["l", "aghe", "e", "la", "tiere"]),
        ("किताब पढ़ी।", ["किताब", fold("पढ़ी")]),
        ("我用Python写了2行。", ["我", "用", "python", "写", "了", "2", "行"]),
        ("コーヒーcup", ["コ", "ー", "ヒ", "ー", "cup"]),
        ("กินข้าว ๑๒", ["กิ", "น", "ข้", "า", "ว", "๑๒"]),
        ("བོད་སྐད།", ["བོད", "སྐད"]),
        ("안녕 세상", ["안녕", "세상"]),
        ("می\u200cروم", ["میروم"]),
        ("hy\u00adphen", ["hyphen"]),
        (" … 👍 ", []),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


def test_fold_unifies_case_unicode_forms_and_apostrophes():
    assert fold("L’ÀGHE") == fold(unicodedata.normalize("NFD", "lʼàghe")) == "l'àghe"


@settings(max_examples=200, derandomize=True)
@given(st.text())
def test_words_are_pieces_of_the_folded_text(text):
    for word in words(text):
        assert word in fold(text)
        assert word.split() == [word]
