"""A guided model with fewer heads and units than its encoder, and the script that makes one."""

import runpy
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from toy import toy_dialogues

import slotwise
from slotwise.models.encoder import blank_encoder
from slotwise.models.folder import open_folder
from slotwise.models.guided import runtime
from slotwise.models.guided.learner import GuidedLearner
from slotwise.models.windows import windows_of_turn
from slotwise.training.recipe import STARTS, make_plan


@pytest.fixture(scope="module")
def narrow(tmp_path_factory, toy_options):
    """A model that has one of its encoder's two heads."""
    out = tmp_path_factory.mktemp("narrow") / "model"
    slotwise.train(toy_dialogues(4), out, **toy_options("guided", epochs=1, kept_heads=1))
    return open_folder(out)


@pytest.fixture(scope="module")
def script(root):
    return SimpleNamespace(**runpy.run_path(root / "model/narrow.py"))


def logits_of(engine):
    memory, logits = engine.start(), []
    for exchange in toy_dialogues(1)[0].exchanges():
        [window] = windows_of_turn(exchange, engine.tokenizer, engine.runner.row)
        _, moves, memory = engine.read(memory, window)
        logits.append(moves.logits.ravel())
    return np.concatenate(logits)


def loss_of(learner):
    batch = []
    for dialogue in toy_dialogues(8):
        batch += learner.items_of(dialogue, learner.ontology)
    return learner(batch, Random(0), 0.0)


def test_the_saved_graphs_give_what_torch_gives(narrow):
    settings = make_plan(None, None, narrow.path, {}).settings(turns=100)
    saved = runtime.load(narrow, settings)
    assert saved.bound.word_keys.shape[-1] == 16
    in_torch = GuidedLearner.from_folder(narrow, settings).engine()
    np.testing.assert_allclose(logits_of(saved), logits_of(in_torch), rtol=1e-3, atol=0.01)


@pytest.mark.parametrize("is_bundled", [False, True])
def test_training_goes_on_with_the_heads_of_its_start(narrow, monkeypatch, is_bundled):
    if is_bundled:
        monkeypatch.setitem(STARTS, "guided", narrow.path)
    start_from = None if is_bundled else narrow.path
    plan = make_plan("guided", None, start_from, {})
    learner = GuidedLearner.from_folder(plan.start, plan.settings(turns=100))
    loss_of(learner).backward()
    gradient = learner.network.layers[0].attention.self.query.weight.grad
    assert gradient.shape == (16, 32) and gradient.any()
    with pytest.raises(slotwise.SlotwiseError, match="kept_heads = 1, which cannot become 2"):
        make_plan("guided", None, start_from, {"kept_heads": 2})


def test_a_cold_start_has_all_its_encoders_heads(narrow, make_encoder, monkeypatch):
    monkeypatch.setitem(STARTS, "guided", narrow.path)
    settings = make_plan("guided", None, None, {"encoder": make_encoder()}).settings(turns=100)
    assert GuidedLearner.from_encoder(settings, narrow.ontology).network.head_count == 2


def test_more_heads_than_the_encoder_has_are_refused(untrained):
    with pytest.raises(slotwise.SlotwiseError, match="kept_heads is 3, and the encoder has 2"):
        untrained("guided", kept_heads=3)


@pytest.mark.parametrize("size", [1, 2])
def test_the_others_make_up_for_a_redundant_group(script, size):
    torch.manual_seed(0)
    first, second, third = torch.randn(3, 200, size).double()
    fired = torch.cat([first, 2 * first + 1, second, third, torch.ones(200, 1)], 1)
    weights = torch.randn(5, 4 * size + 1).double()
    groups, refitted = script.fewer_groups(weights, fired.T @ fired, 3, size)
    assert groups.tolist() in ([0, 2, 3], [1, 2, 3])
    kept = [size * group + unit for group in groups.tolist() for unit in range(size)] + [-1]
    output = fired[:, kept] @ refitted[:, kept].T
    torch.testing.assert_close(output, fired @ weights.T, rtol=0, atol=0.05)


def test_heads_and_units_that_do_nothing_are_the_ones_to_go(script, untrained):
    wide = untrained("guided")
    for layer in wide.network.layers:
        layer.attention.output.dense.weight.data[:, :16] = 0
        layer.output.dense.weight.data[:, ::2] = 0
    moments = script.moments_of(wide.network, lambda: loss_of(wide))
    settings = wide.settings.model_copy(update={"kept_heads": 1})
    encoder = blank_encoder(wide.encoder_description | {"intermediate_size": 32}, settings)
    thin = GuidedLearner(settings, wide.ontology, wide.tokenizer, encoder)
    thin.network.load_state_dict(script.narrowed(wide.network, moments, heads=1, units=32))
    np.testing.assert_allclose(logits_of(thin.engine()), logits_of(wide.engine()), atol=1e-3)
