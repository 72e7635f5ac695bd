import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from everglot import InputError
from everglot.core.languages import Language
from everglot.core.sentences import chunks, joined, sentences

ENGLISH = Language.named("en")
PAGE = """---
title: Kept
---
# «A title» {#anchor}

«Some» **«bold»** «text with» `code_*` «and a» [«link»](http://a.b/c_(d) "title")  
«then» ![«a cat»](cat.png)«, a note»[^1] «and» [«a reference»][ref].

> «Quoted words»
> «going on.»

1. «First»
   - [x] «Inner» <kbd>Ctrl</kbd> \\* <https://a.b>

```sh
echo kept
```

    indented code

| «Name» | 12 |
|---|---|
| «a» \\| «b» | *«c»* |

:::tip
«Inside.»
:::

<div>Raw HTML</div>

[^1]: «The note itself.»

[ref]: http://example.org
"""  # noqa: W291


def test_sentences_never_end_inside_tags_and_chunks_are_even():
    text = "One is here. <b>Two is here. Three is here.</b> Four is here. Five is here. Six is here."
    assert sentences(text, ENGLISH)[0] == "One is here. "
    assert any("<b>Two is here. Three is here.</b>" in each for each in sentences(text, ENGLISH))
    assert [chunk.count(".") for chunk in chunks("It is so. " * 9, ENGLISH)] == [3, 3, 3]
    assert joined(["你好。", "再见。", "Bye.", "Now."]) == "你好。再见。Bye. Now."


def test_a_long_line_is_chunked_with_its_neighbours_and_a_short_one_is_not(fill):
    first, second = "One is here. Two is here. Three is here.", "Four is here. Five is here. Six is here."
    filled = fill("a.txt", f"{first} {second}\n\n{first}\n")
    assert [(each.before, each.source, each.after) for each in filled.segments if each.source] == [
        ("", first, second),
        (first, second, ""),
        ("", first, ""),
    ]
    assert filled.text == f"{first} {second}\n\n{first}\n".upper()
    assert fill("a.txt", f"{first} {second}\nA", {first: "Un.", "A": "a"}.get).text == "\na\n"


@pytest.mark.parametrize("paragraphs", [False, True])
def test_lines_stay_aligned_whatever_the_model_answers(fill, paragraphs):
    line = st.lists(
        st.sampled_from(["It is so. ", "and so on ", " ", "\u2028", "\x85", "- ", "\t", "%s "]), max_size=8
    )

    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(
        st.lists(line.map("".join), max_size=6),
        st.sampled_from(["\n", "\r\n"]),
        st.sampled_from([" ", "\n", "\r"]),
    )
    def check(lines, newline, space):
        lines = ["Start", *lines, "End"]
        filled = fill(
            "a.txt", newline.join(lines), lambda text: space.join(["word"] * 20), paragraphs=paragraphs
        )
        written = filled.text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        assert [bool(each.strip()) for each in written] == [bool(each.strip()) for each in lines]

    check()


def test_wrapped_paragraphs_are_joined_and_wrapped_again(fill):
    text = "Title\r\n=====\r\n\r\n  The cat sat down\r\n  on the old mat.\r\n\r\n- one\r\n- two\r\n"
    filled = fill("a.txt", text, paragraphs=True)
    assert filled.sources == ["Title", "The cat sat down on the old mat.", "one", "two"]
    assert (filled.segments[1].before, filled.segments[1].after) == ("Title", "one")
    assert filled.text == text.upper()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_changes_only_in_its_prose(fill, newline):
    pieces = PAGE.replace("»", "«").replace("\n", newline).split("«")
    filled = fill("a.md", "".join(pieces))
    pieces[1::2] = map(str.upper, pieces[1::2])
    assert (filled.errors, filled.text) == ({}, "".join(pieces))


@pytest.mark.parametrize(
    ("page", "answer", "written"),
    [
        ("See [this].\n\n[this]: /a", "Viôt <g1>chest</g1>.", "Viôt [chest][this].\n\n[this]: /a"),
        ("A *b* c", "X<g1> y </g1>z", "X *y* z"),
        ("First", "1. prin", "1\\. prin"),
        ("Plain", "*Sempliç*", "\\*Sempliç\\*"),
        ("| A |\n|---|", "x | y", "| x \\| y |\n|---|"),
        ("A `b` c", "X z", "A `b` c"),
    ],
)
def test_a_translation_cannot_change_the_markup(fill, page, answer, written):
    filled = fill("a.md", page, lambda _: answer)
    assert (filled.text, bool(filled.errors)) == (written, written == page)


def test_any_markdown_keeps_its_structure(fill):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    marks = [
        "*",
        "**",
        "_",
        "`",
        "[",
        "](u)",
        "![",
        "\n",
        "\n\n",
        "> ",
        "- ",
        "# ",
        "|",
        "\n|-|\n",
        "\\",
        "<b>",
        "\t",
    ]

    def structure(text):
        tokens = [each for token in parser.parse(text) for each in (token, *(token.children or ()))]
        return sorted(each.type for each in tokens if each.type not in ("text", "softbreak"))

    @settings(max_examples=100, derandomize=True, deadline=None)
    @given(
        st.lists(st.sampled_from([*marks, *["word", " and "] * 4]), max_size=14),
        st.sampled_from(["", "- ", "*", "|"]),
    )
    def check(pieces, start):
        page = f"{''.join(pieces)}end"
        assert structure(
            fill("a.md", page, lambda text: start + text.replace("word", "peraule")).text
        ) == structure(page)

    check()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", "> " * 50 + "Deep", "40 levels"),
        ("a.md", "a" * 20_001, "Line 1 has 20,001"),
        ("a.tmx", "A", ".tmx"),
    ],
)
def test_what_cannot_be_translated_is_refused(fill, name, content, cause):
    with pytest.raises(InputError, match=cause):
        fill(name, content)
