"""Settings of LUNA, with the paper's ablations."""

from typing import Any, Literal

from pydantic import Field

from slotwise.models.settings import Settings, Share, Situation


class LunaSettings(Settings):
    SHAPE = (
        *("encoder", "heads", "slot_layers", "turn_layers", "max_turns", "standardise"),
        *("causal", "alignment_module", "overall_slot_to_turn"),
    )

    head_rate: float = Field(3e-4, gt=0)
    heads: int = Field(4, ge=1)
    slot_layers: int = Field(4, ge=1)
    turn_layers: int = Field(2, ge=1)
    max_tokens: int = Field(512, ge=8)
    max_turns: int = Field(48, ge=1)
    standardise: bool = True

    # Departures from the paper.
    causal: bool = False  # no token sees a later turn, so one encoding trains a whole dialogue
    own_alignments: Share = 0.0  # slots that train on the model's alignment, and not the gold one

    alignment_module: bool = True
    overall_slot_to_turn: bool = True
    ranking_task: bool = True
    alignment: Literal["hard", "soft"] = "hard"

    @classmethod
    def suited_to(cls, situation: Situation) -> dict[str, Any]:
        return {
            "encoder_rate": situation.encoder_rate,
            "head_rate": 3e-4 if situation.encoder_width <= 384 else 1e-4,
            "epochs": max(12, min(100, 20_000 // situation.turns)),
            "batch_size": 16 if situation.gpu and situation.turns >= 10_000 else 8,
            "dev_turns": 2000 if situation.gpu else 500,
        }


SETTINGS = LunaSettings
