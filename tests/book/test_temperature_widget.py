import pytest
from playwright.sync_api import expect

from shelf import recorded


@pytest.fixture
def page(open_page):
    return open_page("inside/05-temperature")


def slider(page):
    return page.get_by_role("slider", name="Temperature")


def panel(page):
    return slider(page).locator("xpath=../..")


def shown_probabilities(page):
    texts = panel(page).locator("[role=listitem] > :last-child").all_inner_texts()
    bounds = {"<\u00a00.1%": 0, ">\u00a099.9%": 1}
    return [bounds[text] if text in bounds else float(text[:-1]) / 100 for text in texts]


def test_the_slider_agrees_with_the_lab_at_every_recorded_temperature(page):
    for row in recorded("temperature.rows"):
        slider(page).fill(f"{row['temperature']:g}")
        expected = [*row["probabilities"], row["rest"]]
        assert shown_probabilities(page) == pytest.approx(expected, abs=6e-4)
        summary = panel(page).get_by_role("status")
        expect(summary).to_contain_text(f"Entropy: {row['entropy']:.2f} bits")
        holding = int(summary.inner_text().split()[-1].strip(".").replace(",", ""))
        assert holding == pytest.approx(row["holding"], rel=5e-3)


def test_the_keyboard_reaches_both_extremes(page):
    slider(page).press("Home")
    assert shown_probabilities(page) == [1] + [0] * 8
    slider(page).press("End")
    assert shown_probabilities(page)[-1] > recorded("temperature.rows")[-1]["rest"]


def test_the_bars_are_to_scale_and_fit_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    bars = panel(page).locator("[role=listitem] > span > span")
    first, second = (bars.nth(i).bounding_box()["width"] for i in (0, 1))
    chances = shown_probabilities(page)
    assert first / second == pytest.approx(chances[0] / chances[1], rel=0.02)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
