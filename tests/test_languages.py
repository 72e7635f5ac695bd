import pytest

from everglot import InputError, Project
from everglot.core.languages import Language


@pytest.mark.parametrize("label", ["fur_Latn", "fur", "fur-IT", "Friulian", "FRIULIAN", "Friulian language"])
def test_a_language_has_many_names(label):
    assert Language.named(label) == Language("fur_Latn", "Friulian", "Latin")


@pytest.mark.parametrize(
    "label", ["xx_Latn", "fur_Abcd", "fur_Latin", "xx", "", "und", "Englsh", "Friuliann"]
)
def test_a_slip_does_not_become_a_language(label):
    with pytest.raises(InputError, match="Unknown language"):
        Language.named(label)


def test_a_word_that_is_one_language_s_code_and_another_s_name_is_refused():
    with pytest.raises(InputError, match="write mon or mnw"):
        Language.named("Mon")


@pytest.mark.parametrize(
    "code", ["zho_Hans", "zho_Hant", "hne_Deva", "arb_Arab", "swh_Latn", "tgl_Latn", "twi_Latn", "prs_Arab"]
)
def test_a_flores_code_is_kept_as_given(code):
    language = Language.named(code)
    assert language.code == code
    assert language.matches(code) and language.matches(language.tag)


@pytest.mark.parametrize(
    ("code", "same", "other"),
    [
        ("eng_Latn", ["en", "EN-GB", "en_US.UTF-8", "English (UK)", "Inglese"], ["English notes", "enm"]),
        ("zho_Hans", ["zh", "zh_CN", "Chinese (Simplified)"], ["zh-TW", "Chinese (Traditional)", "yue"]),
        ("srp_Latn", ["sr@latin", "sr-Latn-RS", "sr"], ["sr-Cyrl", "hr"]),
        ("arb_Arab", ["ar", "ar-SA", "Arabic"], ["ary"]),
        ("nob_Latn", ["nb", "no"], ["nn"]),
    ],
)
def test_a_file_s_label_matches_its_language_and_no_other(code, same, other):
    assert [label for label in same + other if Language.named(code).matches(label)] == same


@pytest.mark.parametrize(("given", "name"), [("Valley Speech", "Valley Speech"), ("x-Frulian", "Frulian")])
def test_a_language_with_no_code_takes_any_name(tmp_path, write, given, name):
    Project.create(tmp_path / "first", given, "en").close()
    with Project(tmp_path / "first") as first, Project.create(tmp_path / "second", given, "en") as second:
        assert first.recipe().instruction.count(name) and "script" not in first.recipe().instruction
        first.add(write("pairs.csv", f"English,{name}\nWater,Oba\n"))
        first.export(tmp_path / "memory.tmx")
        second.add(tmp_path / "memory.tmx")
        assert [(pair.source, pair.target) for pair in second.memory.pairs()] == [("Oba", "Water")]
