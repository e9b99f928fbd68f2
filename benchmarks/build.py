"""How fast a book builds with shelf, beside stock glue and beside typed numbers.

python -m benchmarks.build [--chapters 24] [--repeats 3] [--no-stock] [--no-large]
"""

import tempfile
from pathlib import Path

import typer
from bs4 import BeautifulSoup

from benchmarks.cost import Cost, cost
from benchmarks.generated_book import Way, generate
from shelf.store.project import Project

JUPYTER_BOOK = ["jupyter-book", "build", "book", "-q"]


def prose(project: Project) -> list[str]:
    pages = sorted((project.book / "_build" / "html").glob("chapter*.html"))
    parsed = (BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser") for page in pages)
    return [each.get_text() for page in parsed for each in page.select("article section > p")]


def measure(scratch: Path, chapters: int, ways: list[Way], repeats: int) -> dict[str, Cost]:
    books = {way: generate(scratch / f"{way.name}{chapters}", way, chapters) for way in ways}
    shelf = books[Way.SHELF]
    runs: dict[str, list[Cost]] = {}
    # By turns, so that a busy moment does not fall on one of them alone.
    for turn in range(repeats):
        for way, project in books.items():
            if way is not Way.STOCK or turn == 0:
                runs.setdefault(f"{way}: jupyter-book build", []).append(
                    cost(project, JUPYTER_BOOK)
                )
        runs.setdefault("shelf build", []).append(cost(shelf, ["shelf", "build"]))
        runs.setdefault("shelf check", []).append(cost(shelf, ["shelf", "check"], cold=False))
        with (shelf.book / "index.md").open("a", encoding="utf-8") as page:
            page.write("\nOne more sentence.\n")
        runs.setdefault("shelf build, one page edited", []).append(
            cost(shelf, ["shelf", "build"], cold=False)
        )
    texts = [prose(project) for project in books.values()]
    if not texts[0] or any(text != texts[0] for text in texts):
        raise SystemExit("The books do not print the same numbers")
    best = {name: min(costs) for name, costs in runs.items()}
    print(f"\n{chapters} chapters; the books print the same numbers")
    for name, (seconds, megabytes) in best.items():
        print(f"  {name:34}{seconds:7.2f} s{megabytes:7.0f} MB")
    return best


def main(chapters: int = 24, repeats: int = 3, stock: bool = True, large: bool = True) -> None:
    ways = [Way.SHELF, Way.TYPED, *[Way.STOCK] * stock]
    with tempfile.TemporaryDirectory() as scratch:
        small = measure(Path(scratch), chapters, ways, repeats)
        built = {way: small[f"{way}: jupyter-book build"].seconds for way in ways}
        if stock:
            print(
                f"stock glue / shelf: {built[Way.STOCK] / built[Way.SHELF]:.1f} (goal: 10 or more)"
            )
        print(f"shelf / typed: {built[Way.SHELF] / built[Way.TYPED]:.2f} (goal: 1.5 or less)")
        check = small["shelf check"].seconds
        print(f"check / typed: {check / built[Way.TYPED]:.2f} (goal: 0.33 or less)")
        if large:
            for name, grown in measure(Path(scratch), 10 * chapters, ways[:2], repeats).items():
                seconds = grown.seconds / small[name].seconds
                memory = grown.megabytes / small[name].megabytes
                print(f"ten times the size, {name}: time × {seconds:.1f}, memory × {memory:.1f}")


if __name__ == "__main__":
    typer.run(main)
