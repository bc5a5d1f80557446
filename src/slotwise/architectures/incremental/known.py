"""The values that the known head chooses from."""

import numpy as np

from slotwise.ontology import Ontology


class KnownValues:
    """Each slot's list, as places in one list of distinct values.

    A time or date slot lists only `none` and `dontcare`: its value is always read from the text or
    copied, never guessed from the ones seen in training.
    """

    def __init__(self, ontology: Ontology) -> None:
        self.by_slot = [
            ontology.candidates(name)[
                : 2 if slot.grammar in ("time", "date") and not slot.choices else None
            ]
            for name, slot in ontology.schema.slots.items()
        ]
        self.distinct = list(dict.fromkeys(value for values in self.by_slot for value in values))
        place = {value: at for at, value in enumerate(self.distinct)}
        self.index = np.full((len(self.by_slot), max(map(len, self.by_slot))), -1, np.int64)
        for row, values in zip(self.index, self.by_slot, strict=True):
            row[: len(values)] = [place[value] for value in values]
