"""The ways in which Whisper writes what is said, and the typed text that looks like them."""

import pytest

from slotwise import Slot

POSTCODE = r"[A-Z]{1,2}\d{1,2}[A-Z]?\d[A-Z]{2}"
POLICY = r"[A-Z]{2}\d{6}"
PLATE = r"[A-Z]{2}\d{2}[A-Z]{3}"


def found(kind, text, **options):
    return Slot(type=kind, **options).build_type(None).find(text)


@pytest.mark.parametrize(
    ("kind", "text", "values"),
    [
        ("time", "Around 11-15.", ["11:15"]),
        ("time", "9-45 works", ["09:45"]),
        ("time", "at 4-05", ["16:05"]),
        ("time", "5, 30 p.m.", ["17:30"]),
        ("time", "open 10-15", ["10:00", "15:00"]),
        ("time", "at 18-20", ["18:00", "20:00"]),
        ("time", "around 4-6", ["16:00", "18:00"]),
        ("time", "at 5, 10 pm is too late", ["17:00", "22:00"]),
        ("date", "Ada Moss III of May 1971", ["1971-05-03"]),
        ("code", "It's N-E-4, 7XB.", ["NE47XB"]),
        ("code", "seats A12, B14", ["A12", "B14"]),
        ("code", "room B12, 3rd floor", ["B12"]),
        ("email", "D-A-N-A at example.org", ["dana@example.org"]),
        ("email", "M-E-I dot chow, at example.com.", ["mei.chow@example.com"]),
        ("email", "mary-jo at example.org", ["mary-jo@example.org"]),
        ("email", "a-b-c@example.org", ["a-b-c@example.org"]),
    ],
)
def test_punctuation_that_nobody_said(kind, text, values):
    assert [mention.value for mention in found(kind, text)] == values


def test_a_range_of_things_has_no_minutes():
    for text in ("about 10-15 people", "5-30 minutes"):
        assert all(mention.value.endswith(":00") for mention in found("time", text))


@pytest.mark.parametrize(
    ("pattern", "text", "values"),
    [
        (POSTCODE, "8 Mill Row, S.W. 1A. 1AA", ["SW1A1AA"]),
        (POLICY, "KD, 441, 907.", ["KD441907"]),
        (POLICY, "K. D. 441907", ["KD441907"]),
        (PLATE, "YD19, KLM", ["YD19KLM"]),
        (PLATE, "D for Delta Jay for Juliet, 2-4, Tim for Tango, A, B", ["DJ24TAB"]),
        (POLICY, "OK, 441907", ["441907"]),
        (POLICY, "Al, 441907", ["441907"]),
        (POLICY, "KD441907 and KD441908", ["KD441907", "KD441908"]),
        (r"\d{4,8}", "1234, 5678", ["1234", "5678"]),
        ("[A-Z0-9]{6}", "a K-1 and a W-2", ["a K-1", "a W-2"]),
        (r"[A-Z]\d{5}", "it should be 44190", ["44190"]),
    ],
)
def test_a_pattern_joins_a_code_across_pauses(pattern, text, values):
    assert [mention.value for mention in found("code", text, pattern=pattern)] == values


@pytest.mark.parametrize(("text", "code"), [("K and 441907", "KN"), ("it's our D441907", "RD")])
def test_a_word_that_sounds_like_a_letter_is_one_with_doubt(text, code):
    (mention,) = found("code", text, pattern=POLICY)
    assert mention.value == f"{code}441907" and mention.readings[0].weight < 0.8
