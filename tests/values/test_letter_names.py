"""Letters that a transcript writes as their names, inside a spelt code."""

import pytest

from slotwise.values.codes import Code


@pytest.mark.parametrize(
    ("said", "code"),
    [
        ("M one one ay ee", "M11AE"),
        ("ay, bee, one, two, three", "AB123"),
        ("ee aitch one one why zed", "EH11YZ"),
        ("en double you one", "NW1"),
        ("one two three double ee", "123EE"),
        ("dee ee one two jay you", "DE12JU"),
        ("ee 123", "EE123"),
        ("AY one two", "AY12"),
        ("one two three four see you", "1234"),
        ("one two three four why do you ask", "1234"),
        ("I see one two three four", "1234"),
        ("I gave you one two three four", "1234"),
    ],
)
def test_a_letters_name_is_a_letter_only_among_spoken_characters(said, code):
    assert Code().read(said).value == code
