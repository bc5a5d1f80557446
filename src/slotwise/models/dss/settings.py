"""Settings of DSS-DST, with the paper's ablations."""

from typing import Any

from pydantic import Field

from slotwise.models.settings import Settings, Situation


class DssSettings(Settings):
    SHAPE = (
        *("encoder", "short_state", "shared_encoder"),
        *("preliminary_selector", "ultimate_selector"),
    )

    k: int = Field(2, ge=1)
    beta: float = Field(0.55, ge=0, le=1)
    delta: float = 0.0
    max_tokens: int = Field(256, ge=8)
    word_dropout: float = Field(0.05, ge=0, lt=1)

    # `epochs`, `encoder_rate` and `head_rate` are the Ultimate Selector's and the generator's.
    preliminary_share: float = Field(0.6, gt=0, le=1)
    preliminary_encoder_rate: float = Field(1.5e-4, gt=0)
    preliminary_head_rate: float = Field(1e-3, gt=0)

    # Departures from the paper.
    short_state: bool = False  # a slot is one token, followed by its value only if it has one
    shared_encoder: bool = False  # one pass serves all three parts, which train to the end
    preliminary_threshold: float = Field(0.0, ge=-1, lt=1)
    tune_thresholds: bool = False  # choose that, `beta` and `delta` on dev, after training

    preliminary_selector: bool = True
    ultimate_selector: bool = True
    extraction: bool = True
    selector_history: bool = False

    @classmethod
    def suited_to(cls, situation: Situation) -> dict[str, Any]:
        rate = situation.encoder_rate
        return {
            "encoder_rate": rate,
            "preliminary_encoder_rate": rate,
            "epochs": max(10, min(100, 20_000 // situation.turns)),
            "batch_size": 16 if situation.gpu and situation.turns >= 10_000 else 8,
            "dev_turns": 2000 if situation.gpu else 500,
        }


SETTINGS = DssSettings
