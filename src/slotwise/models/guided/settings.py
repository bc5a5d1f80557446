"""Settings of the guided tracker."""

from typing import Any

from pydantic import Field

from slotwise.models.settings import Settings, Share, Situation

ROW = 192  # the most tokens of text that the encoder reads at once
FIRST_POSITION = 24  # of a turn's text, which stands where a passage would after its query
MAX_SPAN = 20  # tokens
WINDOW = 12  # turns from which a value can be quoted
POINTER_WIDTH = 128


class GuidedSettings(Settings):
    ANY_SCHEMA = True
    SHAPE = ("encoder", "kept_heads")

    encoder: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    kept_heads: int | None = Field(None, ge=1)  # in each layer, if fewer than the encoder has
    batch_size: int = Field(16, ge=1)  # in turns
    round_from: Share = 0.0  # the share of the run after which it trains the weights as saved
    keep_start: Share = 0.0  # how much of the saved model is the one that the run went on from

    mistakes: Share = 0.15  # held values that are shown as missed or wrong, if said again
    swap_values: Share = 0.0
    trim_endings: Share = 0.7
    drop_descriptions: Share = 0.0
    drop_types: Share = 0.0
    drop_slots: Share = 0.0
    transcribe: Share = 0.05
    misspell: Share = 0.03

    @classmethod
    def suited_to(cls, situation: Situation) -> dict[str, Any]:
        """A business's own conversations are few, and go on from a model that knows the task."""
        suited = super().suited_to(situation)
        if situation.turns >= 10_000:
            return suited
        is_tiny = situation.turns < 500  # so few steps need to be larger ones
        return suited | {
            "epochs": max(6, min(24, 6000 // situation.turns)),
            "batch_size": 8,
            "dev_checks": 1,
            "encoder_rate": situation.encoder_rate * (0.8 if is_tiny else 0.5),
            "head_rate": 3e-4 if is_tiny else 2e-4,
            "keep_start": round(max(0.1, min(0.3, 40 / (situation.turns + 80))), 2),
            "swap_values": 0.6,
        }


SETTINGS = GuidedSettings
