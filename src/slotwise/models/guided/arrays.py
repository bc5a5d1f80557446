"""The arrays that pass into and out of the network, in torch and in ONNX alike.

The fields' names are those in the saved graphs, so a new or renamed one needs a new folder format.
Shapes: D tokens of the schema, J slots, C choices, M markers (slots, choices, then the items that
open `many` slots hold), L tokens of this window, P tokens and markers of the window before, E
tokens of all the earlier windows in sight, d width, a the width of all the heads together.
"""

from typing import Generic, NamedTuple, TypeVar

Array = TypeVar("Array")

PLAIN = 5  # the moves that need no pointer
KEEP, CLEAR, ANY, YES, NO = range(PLAIN)


class SchemaWords(NamedTuple, Generic[Array]):
    ids: Array  # [D]
    positions: Array  # [D]: within the slot's own text
    owners: Array  # [D]: the slot
    weights: Array  # [D]: how much a word tells its slot from the others, from 0 to 1
    places: Array  # [J + C, most words]: each marker's tokens, padded with -1
    kinds: Array  # [J + C]


class Bound(NamedTuple, Generic[Array]):
    """An encoded schema."""

    markers: Array  # [J + C, d]: as they enter the first layer
    meanings: Array  # [D, d]: each word's embedding, centred and of length 1
    meaning_places: Array  # [J + C, most words]: `places`, padded by repeating
    word_owners: Array  # [D]
    word_keys: Array  # [layers, D, a]
    word_values: Array  # [layers, D, a]


class Seen(NamedTuple, Generic[Array]):
    """One window, and the state before it."""

    tokens: Array  # [L]
    token_flags: Array  # [L, TOKEN_FLAGS]
    scopes: Array  # [L, SCOPES]
    replies: Array  # [REPLIES]
    opens: Array  # [L]: 1 for the assistant or 2 for the user if a span can start there, else 0
    closes: Array  # [L]: the same for ending there
    rows: Array  # [M]: the bound marker that each one starts from
    slots: Array  # [M]: the slot that it belongs to
    marker_flags: Array  # [M, MARKER_FLAGS]
    held: Array  # [M, HELD_TOKENS]: the words of the value that it holds, padded with -1
    pairs: Array  # [M, L, PAIR_FLAGS]
    quotes: Array  # [J]: 1 if the slot takes its values from the text


class Past(NamedTuple, Generic[Array]):
    """What a window is told of those before it."""

    past_owners: Array  # [P]: each marker's slot, and -1 for text
    past_keys: Array  # [upper layers, P, a]
    past_values: Array  # [upper layers, P, a]
    earlier_fits: Array  # [J, E]: how well each token suited each slot when it was said
    earlier_keys: Array  # [E, POINTER_WIDTH]
    distance: Array  # [E]: how many windows back


class Moves(NamedTuple, Generic[Array]):
    """The logits of each way to change a slot, against 0 for keeping it.

    A slot makes one move. A `many` slot decides on each move apart.
    """

    logits: Array  # [J, PLAIN + M + J + E + L], in the order of `Columns`
    removals: Array  # [M]: of the choice or item from its `many` slot
    lengths: Array  # [L, MAX_SPAN]: of a span from each token, whichever slot takes it
    ends: Array  # [J, L]: what each slot adds for a span's last token


class Columns(NamedTuple):
    """Where each kind of move begins in `Moves.logits`, after the plain ones."""

    choices: int  # take the choice of a marker
    copies: int  # take another slot's value
    starts: int  # take the words from a token on

    @staticmethod
    def of(markers: int, slots: int) -> "Columns":
        return Columns(PLAIN, PLAIN + markers, PLAIN + markers + slots)


class Kept(NamedTuple, Generic[Array]):
    """What later windows need of this one."""

    next_owners: Array  # [L + M]
    next_keys: Array  # [upper layers, L + M, a]
    next_values: Array  # [upper layers, L + M, a]
    fits: Array  # [J, L]
    pointer_keys: Array  # [L, POINTER_WIDTH]


STEP_INPUTS = [*Bound._fields, *Seen._fields, *Past._fields]
STEP_OUTPUTS = [*Moves._fields, *Kept._fields]
