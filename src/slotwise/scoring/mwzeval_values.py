"""The form in which Tomiinek/MultiWOZ_Evaluation compares a value.

It goes by the slot's name, and its gaps are kept: `booktime` and `area` stay as they are.
"""

import re

_TYPES = {
    "guest house": "guesthouse",
    "night club": "nightclub",
    "swimming pool": "swimmingpool",
    "mutliple sports": "multiple sports",  # as the corpus's database spells it
}
_TIMES_OF_DAY = {"morning": "08:00", "noon": "12:00", "lunch": "12:00", "afternoon": "13:00"}
_TIME = re.compile(
    r"(?:by |after)?\s*(?P<hour>\d\d?)(?:\s*:\s*(?P<minute>\d\d)|(?P<joined>(?<=\d\d)\d\d))?"
    r"\s*(?:(?P<half>[ap])(?:m|\.m\.)|[.,?])?"
)


def normalised(slot: str, value: str) -> str:
    """The value of a slot that is named `<domain>-<slot>`."""
    tidy = value.strip().lower()
    match slot.rpartition("-")[2]:
        case "name" | "departure" | "destination":
            return re.sub(" & |&", " and ", tidy).replace(" '", "'")
        case "food":
            return "seafood" if tidy == "sea food" else tidy
        case "leaveat" | "arriveby":
            return _time(tidy)
        case "type":
            return _TYPES.get(value, value)
        case "parking" | "internet":
            return "yes" if value == "free" else value
    return value


def _time(text: str) -> str:
    """As HH:MM. The scorer adds 12 to any hour with "pm", so there 12pm is 24:00."""
    found = _TIME.fullmatch(text)
    if not found:
        return _TIMES_OF_DAY.get(text, text)
    hour = int(found["hour"]) + (12 if found["half"] == "p" else 0)
    return f"{hour:02}:{found['minute'] or found['joined'] or '00'}"
