import pytest

from everglot.agents.revision import without_deletions

DRAFT = "The river cold and it runs through the old village in 1990."


@pytest.mark.parametrize(
    "revision",
    [
        "The cold river runs through the old village in 1990.",
        "In 1990, the cold river ran through the old hamlet.",
        "The cold rivers run through the villages in 1990.",
        "Sorry, I cannot help",
        "",
    ],
)
def test_moving_replacing_and_failing_are_left_alone(revision):
    assert without_deletions(DRAFT, revision) == revision


def test_only_the_deletion_is_undone():
    assert (
        without_deletions(DRAFT, "The cold river runs through.")
        == "The cold river runs through the old village in 1990."
    )


def test_a_moved_negation_is_not_doubled():
    assert without_deletions("It has been not still seen.", "It has not been seen.").count("not") == 1
