from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA
from toy import dialogue, toy_dialogues

from slotwise import Evidence
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Label
from slotwise.models import slips
from slotwise.models.belief import UNSET, Guess, updated
from slotwise.models.folder import Config, ModelFolder
from slotwise.models.incremental import loss, runtime
from slotwise.models.incremental.speller import Speller
from slotwise.models.incremental.targets import labels_by_window
from slotwise.models.windows import Side, windows_of
from slotwise.values.catalogue import Catalogue
from slotwise.values.mentions import Mentions
from slotwise.values.times import Time

SMALL = {"width": 32, "layers": 2, "window": 3}
TALK = [
    Exchange("anything else ?", text) for text in ["book red fox", "", "at noon . " * 40, *"abc"]
]


@pytest.mark.parametrize("shape", [{}, {"turn_layers": 2, "slot_layers": 2}])
def test_step_by_step_equals_the_whole_dialogue_in_a_batch(untrained, shape):
    learner = untrained("incremental", **SMALL, **shape)
    windows = [window for exchange in TALK for window in learner.windows(exchange)]
    with torch.no_grad():
        gate, _, copy, starts, _ = learner.predict([windows[:2], windows, windows[3:]])[1]
    engine = learner.engine()
    memory, end = engine.start(), 0
    for t, window in enumerate(windows):
        logits, memory = engine.read(memory, window)
        end += len(window.ids)
        in_sight = starts[t, :, end - logits.starts.shape[1] : end]
        np.testing.assert_allclose(logits.gate, gate[t], atol=2e-3)
        np.testing.assert_allclose(logits.copy, copy[t], atol=2e-3)
        np.testing.assert_allclose(logits.starts, in_sight, atol=2e-3)


@pytest.mark.parametrize(("family", "slot_layers"), [("albert", 0), ("roberta", 1)])
def test_int8_onnx_agrees_with_torch(untrained, tmp_path, family, slot_layers):
    learner = untrained("incremental", family, width=128, window=3, slot_layers=slot_layers)
    config = Config(
        architecture="incremental",
        settings={},
        encoder={},
        special_tokens=learner.tokenizer.special,
    )
    learner.save(tmp_path)
    fast = runtime.load(
        ModelFolder(tmp_path, config, learner.ontology, learner.tokenizer), learner.settings
    )
    plain = learner.engine()
    ours, theirs = fast.start(), plain.start()
    for window in (window for exchange in TALK for window in learner.windows(exchange)):
        (found, ours), (expected, theirs) = fast.read(ours, window), plain.read(theirs, window)
        for pair in zip(found, expected, strict=True):
            np.testing.assert_allclose(*pair, atol=0.1)
    assert b"site-packages" not in (tmp_path / "step.onnx").read_bytes()


@given(st.lists(st.text("ab .?\n予", max_size=300), min_size=2, max_size=2))
def test_windows_hold_every_token_and_character(bundled, texts):
    tokenizer = bundled.folder.tokenizer
    windows = windows_of(*(Side(text, tokenizer(text)) for text in texts), tokenizer.special, 32)
    assert all(len(window.ids) <= 32 for window in windows)
    for at, text in enumerate(texts):
        sides = [window.sides[at] for window in windows]
        assert [token for side in sides for token in side.tokens.ids] == tokenizer(text).ids
        assert "".join(side.text for side in sides) == text
        assert all(text.startswith(side.text, side.shift) for side in sides)


def test_a_misspelt_value_is_read_as_its_token_and_quoted_as_typed(bundled):
    tokenizer = bundled.folder.tokenizer
    speller, text = (
        Speller(bundled.folder.ontology, tokenizer),
        "Japanease, on Thrusday at Italiano in Norwick",
    )
    ids, offsets = speller.tokens(text, tokenizer(text), [])
    assert ids == tokenizer("Japanese, on Thursday at Italiano in Norwick").ids
    assert [text[a:b] for a, b in offsets[:4]] == ["Japanease", ",", "on", "Thrusday"]
    listed = Catalogue([("Japanease", "Japanease")], tokenizer.is_word)
    ids, _ = speller.tokens(text, tokenizer(text), [listed])
    assert ids == tokenizer("Japanease, on Thursday at Italiano in Norwick").ids


def test_a_long_turn_is_labelled_where_the_value_is_said(untrained):
    learner = untrained("incremental", **SMALL)
    windows = learner.windows(Exchange("", "thanks . " * 20 + "red fox . " + "thanks . " * 20))
    state = {"venue": Label.of("red fox"), "seating": Label.of("dontcare")}
    spread = labels_by_window([windows], [state], learner.ontology)
    assert spread == [{}, {"venue": Label.of("red fox")}, state]


PROPOSALS = st.lists(
    st.tuples(st.sampled_from([None, "a", "A", *"bcdefgh"]), st.floats(0, 0.25)), max_size=4
)


@given(st.lists(PROPOSALS, max_size=8))
def test_a_belief_stays_a_ranked_distribution(turns):
    belief = UNSET
    for t, proposals in enumerate(turns):
        belief = updated(
            belief, [Guess(value, chance, Evidence(t)) for value, chance in proposals], t
        )
        chances = [guess.chance for guess in belief]
        assert sum(chances) == pytest.approx(1) and chances == sorted(chances, reverse=True)
        assert len({str(guess.value).lower() for guess in belief}) == len(belief)


@given(st.integers(0, 1000))
def test_the_tracked_belief_is_the_trained_one(seed):
    torch.manual_seed(seed)
    previous, known, span = (torch.rand(2, 3).softmax(-1) for _ in range(3))
    gate, copy = torch.rand(2, 4).softmax(-1), torch.tensor([[0.0, 1], [1, 0]])

    def guesses(chances):
        return tuple(Guess(v, float(c), Evidence(0)) for v, c in zip("abc", chances, strict=True))

    proposed = [gate[0, 1] * known[0], gate[0, 2] * span[0], gate[0, 3] * previous[1]]
    tracked = updated(guesses(previous[0]), [g for own in proposed for g in guesses(own)], 1)
    trained = loss.update(previous, gate, copy, known, span)[0]
    assert [guess.chance for guess in sorted(tracked)] == pytest.approx(trained.tolist(), abs=1e-5)


def test_augmentation_changes_text_and_labels_together(untrained):
    learner = untrained(
        "incremental", swap_values=1, respell_typed=1, misspell=0, everyday_talk=0, **SMALL
    )
    learner.ontology.seen["venue"] += [f"venue {letter}" for letter in "abcdefgh"]
    changed = 0
    for seed, each in enumerate(toy_dialogues(40)):
        original = learner.ontology.example(each)
        exchanges, labels = learner.augment(original, Random(seed))
        text = Mentions(" | ".join(exchange.user for exchange in exchanges))
        for name, label in labels[-1].items():
            assert text.of(label.value, learner.ontology.types[name])
        changed += labels[-1] != original.labels[-1]
    assert changed > 20


@given(st.integers(0, 1000), st.sampled_from([slips.hurried, slips.transcribed]))
def test_slips_leave_values_whole(seed, change):
    text = "Please reserve something at Copper Lantern, around quarter past seven in the evening!"
    changed = Mentions(change(text, slips.spelling(text, ["copper lantern"]), Random(seed)))
    assert changed.of("copper lantern") and changed.of("19:15", Time())


@given(st.text(min_size=2), st.integers(0, 1000))
def test_a_misspelling_is_one_slip_at_most(text, seed):
    assert OSA.distance(text, slips.misspelt(text, Random(seed))) <= 1


def test_a_label_out_of_reach_gives_a_finite_loss(untrained):
    learner = untrained("incremental", **SMALL)
    example = learner.ontology.example(dialogue(("", {"seating": "roof", "time": "soon"})))
    assert learner(learner.items(example), Random(0), 0.0).isfinite()


def test_everyday_talk_sets_only_values_that_the_user_says(untrained):
    learner, lengths = untrained("incremental", **SMALL), set()
    for seed, each in enumerate(toy_dialogues(100)):
        exchanges, labels = learner.augment.everyday(learner.ontology.example(each), Random(seed))
        lengths.add(len(labels))
        for exchange, state, before in zip(exchanges, labels, [{}, *labels], strict=False):
            for name, label in state.items() - before.items():
                assert Mentions(exchange.user).of(label.value, learner.ontology.types[name])
    assert lengths == {3, 4}


def test_a_token_with_a_space_and_a_stop_spells_only_its_word():
    from tokenizers import Tokenizer as Backend
    from tokenizers import models, pre_tokenizers

    from slotwise.models.tokens import SpecialTokens, Tokenizer

    backend = Backend(models.WordLevel({"?": 0}, "?"))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer = Tokenizer(backend, SpecialTokens(cls=0, sep=0, unk=0))
    assert tokenizer("sind 4. !").offsets == [(0, 4), (5, 6), (8, 9)]
