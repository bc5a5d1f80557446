"""Which architecture a run gets when the caller names none."""

import logging

from slotwise.models.registry import Architecture
from slotwise.training.data import Data
from slotwise.training.recipe import Plan, make_plan
from slotwise.training.request import Request
from slotwise.values.mentions import Mentions
from slotwise.values.text import DONTCARE

log = logging.getLogger(__name__)

MOST_UNSPELT = 0.1  # of the changes in the labels


def suited_plan(request: Request, asked: Plan, data: Data) -> Plan:
    """The plan that was `asked` for, or one for guided if that suits the data better.

    The first is made before the data is read, so that a wrong setting is refused at once.
    """
    if _suits_guided(request, asked, data):
        return make_plan("guided", request.recipe, None, request.overrides)
    return asked


def _suits_guided(request: Request, asked: Plan, data: Data) -> bool:
    """It goes much further on few labels, but needs a schema, and quotes every open value."""
    if request.arch or request.start_from:
        return False
    slots = data.ontology.schema.slots
    if not slots or any(slot.many or slot.per_turn for slot in slots.values()):
        return True  # nothing else can learn these
    own_settings = Architecture("guided").settings.model_fields
    is_steered = request.recipe or "encoder" in request.overrides
    if not request.schema or is_steered or not own_settings.keys() >= request.overrides.keys():
        return False
    if asked.start and slots.keys() <= asked.start.ontology.schema.slots.keys():
        return False  # the MultiWOZ model knows these already
    if _unspelt_share(data) > MOST_UNSPELT:
        log.info("Many labels of open slots are not in the text, so the model will list them.")
        return False
    return True


def _unspelt_share(data: Data) -> float:
    changes = unspelt = 0
    for example in data.examples:
        said = Mentions(example.text)
        for name, label in example.updates():
            changes += 1
            slot_type = data.ontology.types[name]
            if not (slot_type.choices or slot_type.has_grammar or label.value == DONTCARE):
                unspelt += not any(said.of(value) for value in label.accepted)
    return unspelt / max(changes, 1)
