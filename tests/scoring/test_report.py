from toy import dialogue

from slotwise import score

MARKUP = "</script><b>bold</b> /*report.js*/"


def test_report_in_a_browser(tmp_path, page):
    gold = [
        dialogue(
            ("🙂 north", {"area": "north"}), (MARKUP, {"area": "north", "day": "x"}), name="<i>"
        ),
        dialogue(("hello", {}), name="invents"),
        dialogue(("fine", {}), name="right"),
    ]
    evidence = {"turn": 0, "quoted_turn": 0, "role": "user", "text": "north", "start": 2, "end": 7}
    turn = {
        "state": {"area": "north"},
        "slots": {"area": {"confidence": 0.9, "evidence": evidence}},
    }
    predicted = [gold[0].with_predictions([turn] * 2), gold[1].with_predictions([turn]), gold[2]]
    score(gold, predicted, report=tmp_path / "r.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "r.html").as_uri())

    assert len(requests) == 1
    assert page.locator(".big").first.inner_text() == "50.0"
    assert page.locator("svg").count() == 3
    assert page.locator("mark").all_inner_texts() == ["north"]
    assert MARKUP in page.locator(".turn.first").inner_text()
    assert page.locator("b, i").count() == 0

    assert page.locator("details").count() == 2
    page.select_option("#kind", "invented")
    assert page.locator("summary").inner_text().startswith("invents")
    page.select_option("#slot", "day")
    assert page.locator("details").count() == 0
    page.locator("#errors button", has_text="day").click()
    assert page.locator("summary").inner_text().startswith("<i>")
