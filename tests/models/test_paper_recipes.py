"""The recipes of DSS-DST and LUNA, and the departures from the papers that `lean` turns on."""

import json
import shutil

import pytest
from toy import SCHEMA, save_json, states, toy_dialogues

import slotwise
from slotwise.files import read_yaml
from slotwise.models.folder import open_folder
from slotwise.models.registry import Architecture
from slotwise.training.recipe import make_plan

DEPARTURES = {
    "dss": ["short_state", "shared_encoder", "preliminary_threshold", "tune_thresholds"],
    "luna": ["causal", "own_alignments"],
}
FEW = toy_dialogues(8)
BARELY = {"encoder_rate": 1e-9, "head_rate": 1e-9, "epochs": 1, "dev_checks": 1}

pytestmark = pytest.mark.parametrize("paper", DEPARTURES)


@pytest.fixture
def toy_lean_recipe(paper, make_encoder, monkeypatch, tmp_path):
    """Makes `lean` name the toy encoder, and changes nothing else in it."""
    recipe = read_yaml(Architecture(paper).recipes["lean"]) | {"encoder": make_encoder()}
    monkeypatch.setattr(
        Architecture, "recipes", {"lean": save_json(tmp_path / "lean.json", recipe)}
    )


@pytest.fixture
def earlier(paper, root, make_encoder, tmp_path):
    """A folder whose config has none of the departures."""
    path = shutil.copytree(root / f"tests/stored/format-1/{paper}", tmp_path / "earlier")
    config = json.loads((path / "config.json").read_text())
    assert config["settings"].keys().isdisjoint(DEPARTURES[paper])
    config["settings"]["encoder"] = make_encoder()
    save_json(path / "config.json", config)
    return path


def departures(paper, settings):
    return [name for name in DEPARTURES[paper] if settings[name]]


def test_only_the_lean_recipe_departs_from_the_paper(paper):
    kind, recipes = Architecture(paper).settings, Architecture(paper).recipes
    assert not departures(paper, kind().model_dump())
    for faithful in "paper", "cpu":
        assert not departures(paper, kind(**read_yaml(recipes[faithful])).model_dump())
    assert departures(paper, read_yaml(recipes["lean"])) == DEPARTURES[paper]


def test_the_lean_recipe_learns_and_goes_on(paper, toy_lean_recipe, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    quick = {"encoder_rate": 3e-3, "head_rate": 3e-3, "epochs": 30, "dev_checks": 1}
    quick |= {"min_value_count": 1, "batch_size": 6}
    slotwise.train(FEW, first, dev=FEW, schema=SCHEMA, arch=paper, recipe="lean", settings=quick)
    assert states(slotwise.load(first).track(FEW)) == states(FEW)
    slotwise.train(FEW, second, dev=FEW, start_from=first, settings=BARELY | {"min_value_count": 1})
    assert states(slotwise.load(second).track(FEW)) == states(FEW)
    shape = [name for name in DEPARTURES[paper] if name in Architecture(paper).settings.SHAPE]
    assert departures(paper, open_folder(second).config.settings) == shape


def test_an_earlier_model_goes_on_in_its_own_shape(
    paper, toy_lean_recipe, earlier, tmp_path, caplog
):
    out, settings = tmp_path / "out", BARELY | {"min_value_count": 1}
    slotwise.train(FEW, out, dev=FEW, start_from=earlier, recipe="lean", settings=settings)
    assert "keeps its shape" in caplog.text
    assert states(slotwise.load(out).track(FEW)) == states(FEW)
    assert not open_folder(out).config.settings[DEPARTURES[paper][0]]


def test_a_shape_that_the_caller_asks_for_is_refused(paper, toy_lean_recipe, earlier, tmp_path):
    asked = {DEPARTURES[paper][0]: True}
    own_recipe = save_json(tmp_path / "own.json", asked)
    for recipe, overrides in ("lean", asked), (own_recipe, {}):
        with pytest.raises(slotwise.SlotwiseError, match="False, which cannot become True"):
            make_plan(None, recipe, earlier, overrides)


def test_a_recipe_for_another_encoder_is_refused(paper, earlier):
    with pytest.raises(slotwise.SlotwiseError, match="has encoder = "):
        make_plan(None, "lean", earlier, {})
