import random

from shelf.citing.formats import print_value


def test_a_widget_prints_a_number_as_the_text_does(open_page):
    rng = random.Random(0)
    values = [0, 1, 0.125, 1.005, 2e-7, -7e-5, 0.9996, -0.9996]
    values += [rng.randint(-2100, 2100) / 2000 for _ in range(200)]
    cases = [(value, places, kind) for value in values for places in range(4) for kind in "f%"]
    printed = open_page("measuring/12-intervals").evaluate(
        "(cases) => cases.map(([x, n, kind]) => shelfNumber(x, n, { percent: kind === '%' }))",
        [list(case) for case in cases],
    )
    assert printed == [print_value(value, f".{n}{kind}").text for value, n, kind in cases]
