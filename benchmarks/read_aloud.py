"""Typed text as a person would say it.

Piper reads "£8,000" as "pound eight thousand" and a phone number as thousands, with its dashes.
This shares no code with the readers that the speech run tests.
"""

import calendar
import re

DIGITS = "zero one two three four five six seven eight nine".split()
CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
MONTHS = {name[:3]: name for name in calendar.month_name[1:]} | {"Sept": "September"}
SHORT_MONTH = "|".join(MONTHS)
MONTH = "|".join(MONTHS.values())
CODE = r"\b(?=[A-Z-]*\d)(?=[\d-]*[A-Z])[A-Z\d-]{3,}\b(?: [A-Z\d]{2,3}\b)?"


def ordinal(day):
    ending = {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"{day}{'th' if 11 <= day <= 13 else ending}"


def year(digits):
    if digits.startswith("200") or len(digits) == 2:
        return digits
    return f"{digits[:2]} {digits[2:]}"


def one_by_one(text):
    """Each letter and digit on its own, with a pause between groups."""
    groups = []
    for group in re.findall(r"[A-Za-z\d]+", text):
        groups.append(" ".join(DIGITS[int(c)] if c.isdigit() else letter(c) for c in group))
    return ", ".join(groups)


def letter(character):
    return "[[ˈeɪ]]" if character in "aA" else character.upper()  # phonemes, or it is the article


def email(match):
    words = match[0].replace("@", " at ").replace(".", " dot ")
    return words.replace("_", " underscore ").replace("-", " dash ")


def price(match):
    cents = f" {match[3]}" if match[3] and match[3] != "00" else ""
    return f"{match[2]} {CURRENCIES[match[1]]}{cents}"


def slashed_date(match, day_first):
    day, month = map(int, match.group(1, 2) if day_first else match.group(2, 1))
    if not 1 <= month <= 12:
        return match[0]
    return f"{calendar.month_name[month]} {day}" + (f", {match[3]}" if match[3] else "")


def clock(match):
    minutes = re.sub(r"^0", "oh ", match[2])
    return f"{match[1]}" if match[2] == "00" else f"{match[1]} {minutes}"


def read_aloud(text, day_first):
    """The words for Piper. `day_first` says how to read 3/4."""
    rules = [
        (r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", email),
        (r"([$£€])(\d+(?:,\d{3})*)(?:\.(\d\d))?\b", price),
        (r"\b(\d\d?)/(\d\d?)(?:/(\d{2,4}))?\b", lambda m: slashed_date(m, day_first)),
        (r"(?<=\d)(?=(?:am|pm|cm|kg|lbs?|k)\b)", " "),
        (r"\b(\d\d?):(\d\d)\b", clock),
        (r"\(?\b\d{3,}\)?(?:[ .-]\d{3,})+\b|\b\d{5,}\b", lambda m: one_by_one(m[0])),
        (CODE, lambda m: one_by_one(m[0])),
        (r"(?i)(?<![\w'’\[])[a-z](?:[ -][a-z]\b(?!['’])){2,}", lambda m: one_by_one(m[0])),
        (rf"(?i)\b(?:{SHORT_MONTH})\b", lambda m: MONTHS[m[0].title()]),
        (rf"\b(\d\d?) ({MONTH})\b", lambda m: f"the {ordinal(int(m[1]))} of {m[2]}"),
        (rf"\b({MONTH}) (\d\d?)\b", lambda m: f"{m[1]} {ordinal(int(m[2]))}"),
        (r"\b(?:19|20)\d\d\b", lambda m: year(m[0])),
        (r"(?i)\b(?:the )+the\b", "the"),
    ]
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text
