"""The three parts of DSS-DST together, with what they need to read a turn."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from torch import nn

from slotwise.core.dialogue import Exchange
from slotwise.core.ontology import Ontology
from slotwise.models.dss.embedding import Embedding, Encoded
from slotwise.models.dss.features import Input, InputBuilder
from slotwise.models.dss.network import (
    PreliminarySelector,
    SlotValueGenerator,
    Stage,
    UltimateSelector,
)
from slotwise.models.dss.settings import DssSettings
from slotwise.models.encoder import Encoder
from slotwise.models.tokens import Tokenizer


class Turn(NamedTuple):
    exchanges: Sequence[Exchange]  # up to and including this turn
    previous: Mapping[str, str]


Encodings = Callable[[Stage, list[int]], Encoded]
"""Some of a batch's turns, by their places in it, as one part reads them."""


class DssDst(nn.Module):
    def __init__(
        self, settings: DssSettings, ontology: Ontology, tokenizer: Tokenizer, encoder: Encoder
    ) -> None:
        super().__init__()
        self.ontology = ontology
        self.build = InputBuilder(
            ontology, tokenizer, settings.max_tokens, encoder.max_tokens, settings.short_state
        )
        self.selector_turns = 1 + settings.selector_history
        self.most_turns = max(settings.k, self.selector_turns)
        # Class 0 is the paper's "None". Class n is candidate n - 1: unset, `dontcare`, the values.
        self.candidates = [ontology.candidates(name) for name in ontology.names]
        counts = [1 + len(values) for values in self.candidates]

        def embedding() -> Embedding:
            unk, names = tokenizer.special.unk, self.build.folded_names
            return Embedding(copy.deepcopy(encoder), unk, settings.word_dropout, names)

        def unless_shared() -> Embedding | None:
            return None if settings.shared_encoder else embedding()

        width, self.preliminary, self.ultimate = encoder.width, None, None
        self.shared = embedding() if settings.shared_encoder else None
        if settings.preliminary_selector:
            self.preliminary = PreliminarySelector(unless_shared(), self.selector_turns, width)
        if settings.ultimate_selector:
            self.ultimate = UltimateSelector(unless_shared(), self.selector_turns, width, counts)
        self.generator = SlotValueGenerator(unless_shared(), settings.k, width, counts)

    def encodings(self, batch: Sequence[Turn]) -> Encodings:
        """A shared encoder runs now. A part's own runs only on the turns that it asks for."""

        def inputs(turns: Sequence[Turn], count: int) -> list[Input]:
            return [self.build(turn.exchanges[-count:], turn.previous) for turn in turns]

        def on_its_own(part: Stage, rows: list[int]) -> Encoded:
            assert part.embedding
            encoded: Encoded = part.embedding(inputs([batch[row] for row in rows], part.turns))
            return encoded

        if not self.shared:
            return on_its_own
        whole: Encoded = self.shared(inputs(batch, self.most_turns), self.selector_turns)
        return lambda part, rows: whole.only(rows, part.turns)
