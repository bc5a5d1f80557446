"""Names among several slots, with no network."""

import pytest
from pointing import tracked

SLOTS = {
    "contact.firstName": {"type": "name"},
    "contact.lastName": {"type": "name"},
    "company": {},
    "policy": {"type": "code"},
}
FIRST, LAST = list(SLOTS)[:2]


def state(bundled, *turns):
    return {name: belief.value for name, belief in tracked(bundled, turns, SLOTS).items()}


@pytest.mark.parametrize(
    ("text", "pointed", "first", "last"),
    [
        ("Dr. Ana de Souza", {FIRST: "Dr. Ana de Souza"}, "Ana", "de Souza"),
        ("Jo Ann Smyth", {FIRST: "Jo Ann", LAST: "Jo Ann Smyth"}, "Jo Ann", "Smyth"),
        ("John Smyth", {FIRST: "John Smyth", LAST: "John Smyth"}, "John", "Smyth"),
        ("My first name is Mary Ann", {FIRST: "Mary Ann"}, "Mary Ann", None),
        ("van der Berg", {LAST: "van der Berg"}, None, "van der Berg"),
    ],
)
def test_a_whole_name_is_divided(bundled, text, pointed, first, last):
    found = state(bundled, (text, pointed))
    assert (found.get(FIRST), found.get(LAST)) == (first, last)


def test_the_letters_of_a_name_fill_no_other_slot(bundled):
    pointed = {LAST: "Smyth", "company": "S-M-Y-T-H", "policy": "S-M-Y-T-H"}
    assert state(bundled, ("Smyth, S-M-Y-T-H", pointed)) == {LAST: "Smyth"}
    other = {LAST: "Smyth", "company": "K P G"}
    assert state(bundled, ("Smyth from K P G", other)) == other


def test_the_letters_of_the_last_name_leave_the_first(bundled):
    names = {FIRST: "Maria", LAST: "Garcia"}
    turns = ("Maria Garcia", names), ("G A R C I A", {FIRST: "G A R C I A"})
    assert state(bundled, *turns) == names


@pytest.mark.parametrize(("asked", "company"), [("Your firm?", "B E L L"), ("Spell that?", None)])
def test_letters_that_were_asked_for_fill_their_slot(bundled, asked, company):
    turns = ("Bell", {LAST: "Bell"}), ("B E L L", {"company": "B E L L"}, asked)
    assert state(bundled, *turns).get("company") == company
