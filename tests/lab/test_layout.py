"""What `lint-imports` cannot say about the layout of `lab/`."""

import re
from collections import defaultdict

import grimp

from lab.contents import contents
from lab.kit.roster import PROJECT

COMMANDS = ["lab.score", "lab.search", "lab.kit.ollama_import"]


def test_the_list_of_labs_is_current():
    listed = (PROJECT.lab / "README.md").read_text("utf-8")
    assert listed == contents(PROJECT), "run `python -m lab.contents`"


def test_what_is_shared_serves_two_chapters_or_a_command():
    graph = grimp.build_graph("lab", cache_dir=None)
    starts = defaultdict(set)
    for module in graph.modules:
        if chapter := re.search(r"\.ch(\d+)_", module):
            starts[chapter[1]].add(module)
    for page in PROJECT.book.glob("*/[0-9][0-9]-*.md"):
        imported = re.findall(r"^from (lab\.[\w.]+) import", page.read_text("utf-8"), re.MULTILINE)
        starts[page.name[:2]].update(imported)

    def reached_from(modules):
        return set(modules).union(*map(graph.find_upstream_modules, modules))

    by_chapter = [reached_from(modules) for modules in starts.values()]
    shared = graph.find_descendants("lab.kit") | graph.find_descendants("lab.figures")
    # The loaders of data sets are a library for any lab, whoever uses one today.
    shared -= graph.find_descendants("lab.kit.datasets") | reached_from(COMMANDS)
    modules = [module for module in shared if not graph.find_children(module)]
    assert "lab.kit.generation.sampling" in modules
    assert [m for m in modules if sum(m in reached for reached in by_chapter) < 2] == []
