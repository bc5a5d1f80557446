"""The counts of filled, doubted and corrected slots."""

from types import SimpleNamespace

import scripted
from prometheus_client import CollectorRegistry
from scripted import says

from slotwise.server.drift import MAX_NAMES, News, SlotCounts
from slotwise.server.replay import Replayer
from slotwise.server.settings import ServerSettings
from slotwise.tracking.cache import PointCache
from slotwise.tracking.history import events_of
from slotwise.tracking.replay import Replay

SCHEMA = {"slots": {"day": {}, "name": {}, "extras": {"many": True}, "ok": {"per_turn": True}}}


def scripted_replayer(cache_bytes):
    timeline, cache = scripted.timeline(SCHEMA), PointCache(cache_bytes)
    tracker = SimpleNamespace(
        schema=timeline.ontology.schema,
        with_cache=lambda _: tracker,
        replay=lambda messages, **_: Replay(timeline, events_of(messages, timeline), cache, b""),
    )
    return Replayer(tracker, ServerSettings())


def samples(registry):
    found = {}
    for metric in registry.collect():
        for name, labels, value, *_ in metric.samples:
            if name.endswith("_total") and value:
                found[" ".join([name.split("_")[2], *labels.values()])] = value
    return found


def test_each_turn_and_correction_counts_once_whether_cached_or_not(finished):
    def user(**slots):
        return {"role": "user", "content": says(**slots)}

    def app(**slots):
        return {"role": "system", "set": slots}

    talk = [
        app(name="Al"),  # known beforehand
        user(day=["monday", 0.6], extras=[{"cake": 1}, 1], ok=["yes", 1]),
        app(name="Alan", day="monday"),  # one correction, and one confirmation
        user(day=["friday", 0.95], extras=[{"cake": 1, "tea": 1}, 1], ok=["no", 1]),
        user(day=[None, 1], ok=[None, 1]),
        app(extras=None),
    ]
    for cache_bytes in 0, 2**20:
        replayer, registry = scripted_replayer(cache_bytes), CollectorRegistry()
        counts = SlotCounts(SCHEMA["slots"], registry)
        for end in (1, 2, 3, 4, 5, 6) if cache_bytes else (2, 4, 6):
            counts.count(finished(replayer.steps({"messages": talk[:end]})).news)
        assert samples(registry) == {
            "filled day": 2,
            "filled extras": 2,
            "filled ok": 2,
            "doubted day": 1,
            "corrected day user": 2,
            "corrected name application": 1,
            "corrected extras application": 1,
        }


def test_a_fallbacks_answer_is_no_turn_and_no_correction(finished):
    doubted = {"role": "user", "content": says(day=["monday", 0.6])}
    answer = {"role": "system", "set": {"day": "friday", "name": "Al"}, "set_by": "fallback"}
    replayer = scripted_replayer(2**20)
    first = finished(replayer.steps({"messages": [doubted]}))
    resent = finished(replayer.steps({"messages": [doubted, answer]}))
    assert first.news == News(filled=["day"], doubted=["day"])
    assert (resent.news, resent.computed, resent.answer["state"]) == (News(), 0, answer["set"])


def test_a_sentence_in_two_messages_fills_a_slot_once(bundled, finished):
    replayer, filled = Replayer(bundled, ServerSettings()), []
    talk = [{"role": "user", "content": text} for text in ("A train to Ely on", "Monday")]
    for end in 1, 2:
        filled += finished(replayer.steps({"messages": talk[:end]})).news.filled
    assert filled == ["train-destination", "train-day"]


def test_requests_cannot_add_names_without_bound_or_as_free_text():
    registry = CollectorRegistry()
    counts = SlotCounts(["own slot"], registry)
    counts.count(
        News(filled=["Dana is ill", "x" * 65, *(f"s{n}" for n in range(1000)), "own slot"])
    )
    found = samples(registry)
    assert len(found) == MAX_NAMES + 2
    assert (found["filled own slot"], found["filled (other)"]) == (1, 1002 - MAX_NAMES)
