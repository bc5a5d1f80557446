from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)><b>hi</b>"


def test_by_keyboard_alone(server, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(str(server.base_url))
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.type("🙂 A train to Ely, please.\n")
    expect(page.locator("#slots .value")).to_have_text(["ely"])
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.locator("mark")).to_have_text("Ely")

    page.select_option("#role", "assistant")
    page.fill("#text", MARKUP)
    page.press("#text", "Enter")
    expect(page.locator("#messages .assistant")).to_have_text(MARKUP)
    assert page.locator("img, b").count() == 0
    page.click("#undo")
    expect(page.locator("#messages li")).to_have_count(1)
    assert all(url.startswith(str(server.base_url)) for url in requests)


def test_an_example_on_a_phone(server, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(str(server.base_url))
    page.select_option("#examples", index=1)
    page.locator("#slots li", has_text="restaurant-booktime").hover()
    expect(page.locator("mark")).to_have_text("7:30 pm")
    expect(page.locator("#text")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
