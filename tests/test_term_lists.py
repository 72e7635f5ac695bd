import pytest

from everglot import InputError
from everglot.core.glossary import Term
from everglot.core.languages import Language, LanguagePair
from everglot.formats.term_lists import read_terms

LANGUAGES = LanguagePair(Language.named("en"), Language.named("fur"))
TERMS = [
    Term("folder", "cartele", "Holds files"),
    Term("folder", "directory", "Holds files"),
    Term("GNOME", "GNOME"),
]
TBX = """<martif><text><body>
<termEntry><descrip type="definition">Holds
  files</descrip>
  <langSet xml:lang="fur">
    <tig><term>directory</term></tig>
    <tig><term>folder</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
    <tig><term>cartele</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
  </langSet>
  <langSet xml:lang="it"><tig><term>cartella</term></tig></langSet>
  <langSet xml:lang="EN-US"><ntig><termGrp><term>folder</term></termGrp></ntig></langSet>
</termEntry>
<termEntry><langSet xml:lang="en">
<tig><term>GNOME</term><termNote type="translatable">no</termNote></tig></langSet>
</termEntry></body></text></martif>"""
VERSION_3 = {
    "<martif>": '<tbx xmlns="urn:iso:std:iso:30042:ed-2">',
    "martif": "tbx",
    "termEntry": "conceptEntry",
    "langSet": "langSec",
    "tig>": "termSec>",
    "ntermSec": "termSec",
}


def as_version_3(text):
    for old, new in VERSION_3.items():
        text = text.replace(old, new)
    return text


SAVED = {
    "two.tbx": TBX,
    "three.tbx": as_version_3(TBX),
    "columns.csv": "Friulian;English term;Note;Do not translate;Forbidden\ncartele;folder;Holds files;no;\n"
    "folder;folder;;;x\ndirectory;folder;Holds files;;\n;GNOME;;Yes;\n",
    "status.csv": "Term,Translation,Definition,Status\nfolder,cartele,Holds files,\n"
    "folder,folder,,Deprecated\nfolder,directory,Holds files,admitted\nGNOME,,,do not translate\n",
    "omegat.txt": "folder\tcartele\tHolds files\nfolder\tdirectory\tHolds files\nGNOME\t(DNT)\n",
    "fur-en.tsv": "cartele\tfolder\tHolds files\ndirectory\tfolder\tHolds files\nGNOME\tGNOME\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_glossary_gives_the_same_terms_however_it_was_saved(write, name):
    assert read_terms(write(name, SAVED[name]), LANGUAGES) == TERMS


def test_reverse_turns_only_a_table_that_names_no_language(write):
    expected = [Term("folder", "cartele")]
    assert read_terms(write("a.tsv", "cartele\tfolder\n"), LANGUAGES, reverse=True) == expected
    assert read_terms(write("a.tsv", "en\tfur\nfolder\tcartele\n"), LANGUAGES, reverse=True) == expected


def test_a_termbase_in_other_languages_is_refused(write):
    with pytest.raises(
        InputError, match="is in EN-US, en, fur, it, with nothing in both eng_Latn and deu_Latn"
    ):
        read_terms(write("a.tbx", TBX), LanguagePair(LANGUAGES.source, Language.named("de")))
