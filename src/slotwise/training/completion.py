"""A label for every slot at every turn, from labels on some and a tracker's beliefs.

A slot's labelled turns cut a dialogue into stretches. Within one, the slot goes from the label
before to the label after, at the turn that `alignment` finds. Where that is in doubt, and after the
slot's last label, the slot gets a guess and stays unknown: a model sees it, but is not taught it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slotwise.core.beliefs import SURE, candidates
from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import Label, items_of
from slotwise.core.ontology import Ontology, labels_under
from slotwise.models.belief import NEGLIGIBLE
from slotwise.training.alignment import Change, Signs, locate
from slotwise.training.first_pass import Believed
from slotwise.values.mentions import Mentions
from slotwise.values.text import DONTCARE, spelling_key


class _Cell(NamedTuple):
    """One slot at one turn."""

    label: Label | None
    is_sure: bool


def completed(dialogue: Dialogue, ontology: Ontology, tracked: Sequence[Believed]) -> Dialogue:
    """The dialogue up to its last labelled turn, with a state at each.

    `tracked` is what a tracker believes after each turn. The result is not fit for a file, since a
    slot may be both in a state and unknown.
    """
    labels, gaps = labels_under(ontology.schema, dialogue), dialogue.gaps(ontology.schema)
    conversation = _Conversation(dialogue, ontology, tracked)
    states: list[dict[str, str | list[str]]] = [{} for _ in labels]
    unknown: list[list[str]] = [[] for _ in labels]
    for name in ontology.names:
        known = {t: labels[t].get(name) for t, gap in enumerate(gaps) if name not in gap}
        for t, cell in enumerate(_Slot(name, conversation).cells(known)):
            if cell.label:
                states[t][name] = cell.label.to_json()
            if not cell.is_sure:
                unknown[t].append(name)
    filled = dialogue.with_labels(states, unknown)
    turns = [at for at, message in enumerate(dialogue.messages) if message.is_turn]
    last = max(at for at, gap in zip(turns, gaps, strict=True) if not gap.is_whole)
    return filled.model_copy(update={"messages": filled.messages[: last + 1]})


class _Conversation:
    def __init__(self, dialogue: Dialogue, ontology: Ontology, tracked: Sequence[Believed]) -> None:
        self.ontology, self.today, self.tracked = ontology, dialogue.today, tracked
        self.exchanges = dialogue.exchanges()
        self.texts = [(Mentions(system), Mentions(user)) for system, user in self.exchanges]
        self.owners: dict[str, set[str]] = {}  # the slots that are labelled with each value
        for state in labels_under(ontology.schema, dialogue):
            for name, label in state.items():
                if not ontology.types[name].choices:
                    for value in label.accepted:
                        self.owners.setdefault(self.key(name, value), set()).add(name)

    def key(self, name: str, text: str) -> str:
        """What a label and a tracker's value share if they are the same."""
        value = self.ontology.resolve(name, text) or text
        if self.today:
            value = self.ontology.types[name].anchor(value, self.today)
        return spelling_key(value)


class _Slot:
    """One slot through one dialogue."""

    def __init__(self, name: str, conversation: _Conversation) -> None:
        self._name, self._conversation = name, conversation
        self._slot = conversation.ontology.schema.slots[name]
        self._type = conversation.ontology.types[name]
        self._guesses = [self._guess(believed) for believed in conversation.tracked]
        self._chances = [self._belief(believed) for believed in conversation.tracked]

    def cells(self, known: dict[int, Label | None]) -> list[_Cell]:
        """From the slot's labels, by turn."""
        if self._slot.per_turn:  # one turn's label says nothing of another's
            return [_Cell(known.get(t, own), t in known) for t, own in enumerate(self._guesses)]
        cells: list[_Cell] = []
        held = None
        between = self._list_between if self._slot.many else self._between
        for turn, label in known.items():
            if turn > len(cells):
                cells += between(held, label, range(len(cells), turn + 1))[:-1]
            cells.append(_Cell(label, is_sure=True))
            held = label
        for turn in range(len(cells), len(self._guesses)):
            held = self._guesses[turn] if self._moves(turn) else held
            cells.append(_Cell(held, is_sure=False))
        return cells

    def _between(self, old: Label | None, new: Label | None, turns: range) -> list[_Cell]:
        """The last of the turns has the new label, and the one before the first had the old."""
        stays = bool(self._keys(old) & self._keys(new))
        change = Change(len(turns), set()) if stays else self._locate(new, turns)
        cells = []
        interim = None
        for at, turn in enumerate(turns):
            guess, is_sure = self._guesses[turn], at not in change.doubtful
            if self._keys(guess) & self._keys(old):
                interim = None
            elif self._moves(turn) and self._may_be_interim(guess, new):
                chance = self._chance(guess, turn)
                if not stays or self._chance(guess, turns[-1]) < chance / 2:  # it was taken back
                    interim = guess
                elif chance >= SURE:  # so it is not taught as wrong by a later label
                    is_sure = False
            if at < change.turn and interim:
                cells.append(_Cell(interim, is_sure=False))
            else:
                cells.append(_Cell(old if at < change.turn else new, is_sure))
        return cells

    def _may_be_interim(self, guess: Label | None, new: Label | None) -> bool:
        """Whether a guess may be a value that was later corrected. Another slot's is a mistake."""
        if guess is None or self._keys(guess) & self._keys(new):
            return False
        owners = self._conversation.owners.get(self._conversation.key(self._name, guess.value))
        return not owners or self._name in owners

    def _list_between(self, old: Label | None, new: Label | None, turns: range) -> list[_Cell]:
        """Each item comes or goes at a turn of its own."""
        before, after = self._items(old), self._items(new)
        held: list[list[Label]] = [[] for _ in turns]
        doubtful: set[int] = set()
        for key, item in (before | after).items():
            stay = range(len(turns))
            if (key in before) != (key in after):
                change = self._locate(item, turns, is_lost=key in before)
                stay = stay[change.turn :] if key in after else stay[: change.turn]
                doubtful |= change.doubtful
            for at in stay:
                held[at].append(item)
        for at, turn in enumerate(turns):  # an item that comes and goes may really have done so
            passing = self._items(self._guesses[turn]).keys() - before.keys() - after.keys()
            if passing - self._items(self._guesses[turns[-1]]).keys():
                doubtful.add(at)
        labels = [Label.of_items(items) if items else None for items in held]
        return [_Cell(label, at not in doubtful) for at, label in enumerate(labels)]

    def _locate(self, label: Label | None, turns: range, is_lost: bool = False) -> Change:
        """Where the slot takes this label, or where a list loses this item."""
        value = label.value if label else ""
        is_quoted = value not in ("", DONTCARE) and not (self._type.choices or is_lost)
        signs = list(self._signs(label, turns, is_lost))
        return locate(signs, is_quoted, is_small_number=value.isdigit() and len(value) < 3)

    def _signs(self, label: Label | None, turns: range, is_lost: bool) -> Iterator[Signs]:
        for turn in turns:
            was, now = self._chance(label, turn - 1), self._chance(label, turn)
            if is_lost:
                was, now = 1 - was, 1 - now
            rise = max(0.0, now - was) / max(1 - was, NEGLIGIBLE)
            before = self._after(turn - 1)
            stir = sum(max(0, own - before.get(key, 0)) for key, own in self._after(turn).items())
            system, user = self._conversation.texts[turn]
            spelt = self._spells(user, label), self._spells(system, label)
            yield Signs(min(rise, 1), min(stir, 1), *spelt, self._conversation.exchanges[turn].user)

    def _chance(self, label: Label | None, turn: int) -> float:
        return sum(self._after(turn).get(key, 0.0) for key in self._keys(label))

    def _after(self, turn: int) -> dict[str | None, float]:
        return self._chances[turn] if turn >= 0 else {None: 1.0}

    def _spells(self, text: Mentions, label: Label | None) -> bool:
        if label is None or self._type.choices == ("true", "false"):
            return False
        keys = self._keys(label)
        for mention in text.expressions(self._type) if self._type.has_grammar else ():
            if any(self._conversation.key(self._name, v) in keys for v, _ in mention.readings):
                return True
        return any(map(text.of, label.accepted))

    def _moves(self, turn: int) -> bool:
        """Whether the tracker changes its answer here."""
        return self._guesses[turn] != (self._guesses[turn - 1] if turn else None)

    def _keys(self, label: Label | None) -> set[str | None]:
        if label is None:
            return {None}
        return {self._conversation.key(self._name, value) for value in label.accepted}

    def _items(self, label: Label | None) -> dict[str, Label]:
        values = label.accepted if label else ()
        return {self._conversation.key(self._name, value): Label.of(value) for value in values}

    def _guess(self, believed: Believed) -> Label | None:
        belief = believed.slots.get(self._name)
        return Label.of(*items_of(belief.value)) if belief else None

    def _belief(self, believed: Believed) -> dict[str | None, float]:
        """The chance of each value, by its key. None is for the slot being unset."""
        belief = believed.slots.get(self._name)
        options: list[tuple[str | None, float]]
        if belief is None:
            options = list(believed.suspects.get(self._name, ()))
            options.append((None, 1 - sum(chance for _, chance in options)))
        else:
            options = list(candidates(belief))
        chances: dict[str | None, float] = {}
        for value, chance in options:
            key = value and self._conversation.key(self._name, value)
            chances[key] = chances.get(key, 0.0) + chance
        return chances
