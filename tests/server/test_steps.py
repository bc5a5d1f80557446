"""A request's steps, and the caches that spare them."""

import pytest

from slotwise import SlotwiseError
from slotwise.server.replay import Replayer
from slotwise.server.settings import ServerSettings


def saying(*texts, **more):
    return {"messages": [{"role": "user", "content": text} for text in texts], **more}


def schema(number):
    return {"slots": {f"day_{number}": {"type": "date"}}}


def test_the_usual_request_costs_one_turn_and_the_cache_is_bounded(bundled, finished):
    replayer = Replayer(bundled, ServerSettings(cache_bytes=2**20))

    def computed_and_reused(*texts):
        return finished(replayer.steps(saying(*texts)))[1:3]

    assert computed_and_reused("A train to Ely.") == (1, 0)
    assert computed_and_reused("A train to Ely.", "On Monday.") == (1, 1)
    for number in range(20):
        computed_and_reused(str(number))
        assert 0 < replayer.cached_bytes <= 2**20
    assert computed_and_reused("A train to Ely.", "On Monday.") == (2, 0)


def test_each_turn_is_a_step_and_long_ones_are_announced(bundled):
    replayer = Replayer(bundled, ServerSettings())
    assert list(replayer.steps(saying("a", "b" * 5000, "c"))) == [False, False, True, False]
    assert next(replayer.steps(saying(values={"hotel-name": ["x"] * 6000})))
    assert next(replayer.steps(saying(schema={"slots": {f"s{n}": {} for n in range(400)}})))


def test_schemas_stay_bound_within_their_size(bundled, finished):
    bindings = Replayer(bundled, ServerSettings(schema_cache_bytes=2**20)).bindings
    first, second = (finished(bindings.find(schema(number))) for number in (0, 1))
    for number in range(2, 15):
        finished(bindings.find(schema(number)))
        assert finished(bindings.find(schema(0))) is first
        assert 0 < bindings.size <= 2**20
    assert finished(bindings.find(schema(1))) is not second

    none_kept = Replayer(bundled, ServerSettings(schema_cache_bytes=0)).bindings
    assert list(finished(none_kept.find(schema(0))).tracker.schema.slots) == ["day_0"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"slots": {f"s{n}": {} for n in range(401)}}, "401 slots, and the limit is 400"),
        ({"properties": {f"s{n}": {} for n in range(401)}}, "401 slots, and the limit is 400"),
        ({"slots": {"a": {"description": "x" * 100_000}}}, "the limit is 100,000"),
    ],
)
def test_a_schema_past_a_limit_is_refused_in_the_first_step(bundled, given, cause):
    with pytest.raises(SlotwiseError, match=cause):
        next(Replayer(bundled, ServerSettings()).steps(saying(schema=given)))
