"""How a sheet spells headers, conversations and labels, in both directions.

Reading forgives what people and spreadsheets do to a sheet: it passes over an `id` column, and
takes `2.0` for `2`. So whatever must come back as it is gets a mark when it is written. A mark is
removed only where writing would have added it, which leaves other people's sheets alone.
"""

import hashlib
import json
import re
from collections.abc import Iterable

from slotwise.core.dialogue import Dialogue
from slotwise.errors import SlotwiseError
from slotwise.values.text import is_none, is_unset

# For each of the sheet's own columns, the headers that name it, the surest first.
HEADERS = {
    "conversation": (
        *(name + suffix for suffix in ("id", "") for name in ("conversation", "dialogue")),
        *("convid", "dialogid", "sessionid", "chatid", "threadid", "dialog", "session", "id"),
    ),
    "speaker": ("speaker", "role", "sender"),
    "text": ("text", "content", "utterance", "message"),
    "today": ("today",),
}
STAMPS = ("id", "messageid", "turn", "turnid", "timestamp", "createdat", "sentat")  # of a message
UNLABELLED = "(unlabelled)"  # in any slot's column: this turn has no state
UNKNOWN = "(unknown slot)"  # the labels do not say whether this slot is set
UNSET = "(unset)"  # clears any slot, even one that lists `none`

_RESERVED = set(STAMPS).union(*HEADERS.values())
_SLOT_MARK = "slot:"
_ALTERNATIVES = " | "
_FINGERPRINT = re.compile(r"\s*\[~[0-9a-f]{8}\]\Z")
_FORMULA = re.compile(r"'*[=+\-@\t\r ]")
_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|#+)")
_RETYPED = (
    (re.compile(r"(\d\d?):(\d\d):00"), lambda m: f"{int(m[1]):02}:{m[2]}"),
    (
        re.compile(r"(\d\d?):(\d\d):00 ([AP])M"),
        lambda m: f"{int(m[1]) % 12 + 12 * (m[3] == 'P'):02}:{m[2]}",
    ),
    (re.compile(r"(-?\d+)[.,]0"), lambda m: m[1]),
    (re.compile("TRUE|FALSE"), lambda m: m[0].title()),
)
# Excel damages these as it opens a CSV: 02134, long numbers, 1E5, 2.10, and 2-3 as a date.
_FRAGILE = re.compile(r"0\d+|\d{12,}|\d+[Ee]\d+|\d+\.\d*0|\d\d?[-/]\d\d?")


def guarded(cell: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula, and that keeps a leading space."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Undo `guarded`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def header_key(heading: str) -> str:
    """What headers are compared by: their letters and digits."""
    return "".join(filter(str.isalnum, heading.lower()))


def heading_of(slot: str) -> str:
    """A slot's header, marked if it would pass for another kind of column."""
    return _SLOT_MARK + slot if _is_reserved(slot) else slot


def slot_of(heading: str) -> str:
    """Undo `heading_of`."""
    return heading.removeprefix(_SLOT_MARK) if _is_reserved(heading) else heading


def _is_reserved(name: str) -> bool:
    while name.startswith(_SLOT_MARK):
        name = name.removeprefix(_SLOT_MARK)
    return name.startswith("#") or header_key(name) in _RESERVED


def conversation_cell(dialogue: Dialogue, number: int) -> str:
    """The id and a fingerprint, which keeps apart the conversations of sheets pasted together."""
    name = f"no id {number}" if dialogue.id is None else dialogue.id
    fingerprint = hashlib.sha256(json.dumps(dialogue.exchanges()).encode()).hexdigest()
    return f"{name} [~{fingerprint[:8]}]"


def id_of(cell: str) -> str | None:
    """Undo `conversation_cell`."""
    name = _FINGERPRINT.sub("", cell)
    if name != cell and re.fullmatch(r"no id \d+", name):
        return None
    return name


def label_cell(values: Iterable[str], is_text: bool) -> str:
    """The cell for a slot's accepted values. `is_text` is true of CSV and TSV."""
    parts = []
    for value in map(str.strip, values):
        parts.append("'" + value.replace("|", "||") if _needs_mark(value, is_text) else value)
    return _ALTERNATIVES.join(parts)


def label_of(cell: str, is_text: bool) -> str | list[str]:
    """A cell's label. The empty string clears the slot."""
    if _ERROR.fullmatch(cell):
        raise SlotwiseError(f"{cell} is a spreadsheet error, and not a value. Type the value in.")
    values = []
    for part in map(str.strip, cell.split(_ALTERNATIVES)):
        if part.startswith("'") and _needs_mark(part, is_text):
            values.append(part[1:].replace("||", "|"))
        elif not (is_unset(part) or part.lower() == UNSET or part == UNKNOWN):
            values.append(_as_typed(part) if is_text else part)
    return values if len(values) > 1 else "".join(values)


def _needs_mark(value: str, is_text: bool) -> bool:
    bare = value.lstrip("'")
    if "|" in bare or bare in (UNLABELLED, UNKNOWN) or _ERROR.fullmatch(bare):
        return True
    if is_none(bare) or bare.lower() == UNSET:
        return True
    return is_text and (_as_typed(bare) != bare or bool(_FRAGILE.fullmatch(bare)))


def _as_typed(value: str) -> str:
    for pattern, restore in _RETYPED:
        if match := pattern.fullmatch(value):
            return str(restore(match))
    return value
