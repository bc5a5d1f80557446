"""One review: what comes next, and what each of a person's decisions does."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import State, as_state
from slotwise.core.ontology import labels_under
from slotwise.errors import SlotwiseError
from slotwise.review.accepted import Accepted
from slotwise.review.conversations import digest
from slotwise.review.drafts import Draft, Mend
from slotwise.review.notes import Notes
from slotwise.review.ranking import Ranking
from slotwise.review.steps import Step, follow
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.timelines import Timelines

Status = Literal["open", "accepted", "skipped"]


class Stale(SlotwiseError):
    """A decision was made on something else than the review now holds."""


class Case(NamedTuple):
    """A conversation as the person is shown it."""

    key: str
    dialogue: Dialogue
    timeline: Timeline
    status: Status
    draft: Draft
    steps: list[Step]

    @property
    def states(self) -> list[State]:
        """The state after each turn."""
        return [step.after.turn.state for step in self.steps]

    @property
    def seen(self) -> str:
        """What a decision sends back, to show that it was made on these states."""
        return digest([self.states, len(self.draft.mends)])


class Desk:
    """Each decision is on disk before its method returns. Use it from one thread at a time."""

    def __init__(
        self,
        conversations: Mapping[str, Dialogue],
        timelines: Timelines,
        model: str,
        accepted: Accepted,
        notes: Notes,
    ) -> None:
        self.conversations, self.accepted = conversations, accepted
        self.ranking = Ranking(conversations, timelines, model, notes)
        self.schema = timelines.usual.ontology.schema
        self._timelines, self._notes = timelines, notes
        self._drafts = {key: own for key, own in notes.drafts().items() if key in conversations}
        self._latest: Case | None = None

    def status(self, key: str) -> Status:
        """The output alone says what is accepted, so no kill can leave two records at odds."""
        if key in self.accepted:
            return "accepted"
        return "skipped" if key in self._drafts and self._drafts[key].is_skipped else "open"

    def with_status(self, status: Status) -> list[str]:
        """The keys of the accepted or skipped conversations, with the latest first."""
        keys = self.accepted.keys() if status == "accepted" else list(self._drafts)
        return [
            key for key in keys[::-1] if key in self.conversations and self.status(key) == status
        ]

    def next_key(self) -> str | None:
        """One that was begun, or else the worthiest of those ranked so far. It never waits."""
        for key, draft in reversed(self._drafts.items()):
            if self.status(key) == "open" and draft != Draft():
                return key
        waiting = [key for key in self.conversations if self.status(key) == "open"]
        return max(waiting, key=lambda key: self.ranking.worths.get(key, 0.0), default=None)

    def case(self, key: str) -> Case:
        """An accepted conversation has the states of the output, whatever the model now says."""
        if key not in self.conversations:
            raise Stale("That conversation is no longer in the input.")
        case = self._followed(key, self._drafts.get(key, Draft()))
        if case.status == "accepted":
            labels = labels_under(self.schema, self.accepted.dialogue(key))
            states = [as_state(each) for each in labels]
            if states != case.states and len(states) == len(case.steps):
                return self._followed(key, Draft(states=states))
        return case

    def _followed(self, key: str, draft: Draft) -> Case:
        dialogue = self.conversations[key]
        timeline = self._timelines.of(dialogue)
        earlier = self._latest.steps if self._latest and self._latest.key == key else []
        steps = list(follow(timeline, dialogue, draft, earlier))
        self._latest = Case(key, dialogue, timeline, self.status(key), draft, steps)
        return self._latest

    def _as_seen(self, key: str, seen: str) -> Case:
        case = self.case(key)
        if case.seen != seen:
            raise Stale("This conversation has changed, in another tab or by a restart. Check it.")
        return case

    def _to_change(self, key: str, seen: str) -> Case:
        case = self._as_seen(key, seen)
        if case.status == "accepted":
            raise Stale("This conversation is accepted. Reopen it to change it.")
        return case

    def _keep(self, key: str, draft: Draft) -> None:
        self._notes.keep_draft(key, draft)
        self._drafts.pop(key, None)
        self._drafts[key] = draft

    def mend(
        self, key: str, seen: str, turn: int, values: Mapping[str, object], keep: Iterable[str] = ()
    ) -> None:
        """Give slots these values at a turn, and have those in `keep` stay as they were."""
        case = self._to_change(key, seen)
        if not 0 <= turn < len(case.steps):
            raise SlotwiseError(f"The turns count from 0 to {len(case.steps) - 1}, not to {turn}.")
        check = case.timeline.correction
        checked = {name: check(name, value).value for name, value in values.items()}
        kept = [check(name, None).slot for name in keep]
        mends = [*case.draft.mends, Mend(turn=turn, set=checked, keep=kept)]
        draft = Draft(mends=mends, states=case.draft.states)
        self._followed(key, draft)  # so that one which cannot be tracked is never kept
        self._keep(key, draft)

    def undo(self, key: str, seen: str) -> None:
        """Take back the conversation's latest correction."""
        draft = self._to_change(key, seen).draft
        self._keep(key, Draft(mends=draft.mends[:-1], states=draft.states))

    def accept(self, key: str, seen: str) -> None:
        """Write the states that the person saw as labels. Doing so twice writes them once."""
        case = self._as_seen(key, seen)
        if case.status == "accepted":
            return
        labelled = case.dialogue.with_predictions({"state": state} for state in case.states)
        self.accepted.add(key, labelled.dated(case.timeline.today))

    def skip(self, key: str) -> None:
        """Set a conversation aside with its corrections. An accepted one stays accepted."""
        case = self.case(key)
        if case.status == "open":
            self._keep(key, case.draft.model_copy(update={"is_skipped": True}))

    def reopen(self, key: str) -> None:
        """Take back an accept or a skip. The states stay, for the person to go on from."""
        case = self.case(key)
        self._keep(key, case.draft.model_copy(update={"is_skipped": False}))
        if case.status == "accepted":
            self.accepted.remove(key)


@contextmanager
def opened(
    conversations: Mapping[str, Dialogue], timelines: Timelines, model: str, output: Path
) -> Iterator[Desk]:
    """The review that writes to `output`. `model` is a fingerprint of how the tracker answers."""
    if output.suffix.lower() != ".jsonl" or (output.exists() and not output.is_file()):
        raise SlotwiseError(f"{output} cannot hold a review. Give -o a file that ends in .jsonl.")
    accepted = Accepted(output, timelines.usual.ontology.schema)
    with closing(Notes(output)) as notes:
        accepted.clear_leftovers()
        yield Desk(conversations, timelines, model, accepted, notes)
