"""Wires shelf into Sphinx."""

from typing import Any

from sphinx.application import Sphinx

from shelf.collector import collect_rarely
from shelf.render import assets, directives, gate, outdated, titles
from shelf.render.cell_outputs import show_recorded_outputs
from shelf.render.downloads import offer_notebook, withhold_sources
from shelf.render.inventory import Inventory
from shelf.render.nodes import add_nodes
from shelf.render.numbered_links import RememberingDomain
from shelf.render.references import BrokenReferences, name_hidden_target
from shelf.render.result_pages import write_result_pages
from shelf.render.roles import add_roles
from shelf.render.sidebar import SharedSidebar
from shelf.render.staging import Staging

_DIRECTIVES = {
    "worked": directives.Worked,
    "formula": directives.Formula,
    "formula-sheet": directives.FormulaSheet,
    "result-table": directives.ResultTable,
    "if-executed": directives.IfExecuted,
    "if-unexecuted": directives.IfExecuted,
    "widget": directives.Widget,
    "shelf": Inventory,
}


def register(app: Sphinx) -> dict[str, Any]:
    collect_rarely()
    for needed in ("myst_nb", "sphinx.ext.mathjax"):
        app.setup_extension(needed)
    app.add_config_value("shelf_draft", False, "env")
    app.add_domain(RememberingDomain, override=True)
    add_nodes(app)
    add_roles(app)
    show_recorded_outputs()
    for name, directive in _DIRECTIVES.items():
        app.add_directive(name, directive)
    staging, references = Staging(), BrokenReferences()
    app.connect("config-inited", staging.wait_for_turn, priority=0)
    app.connect("config-inited", assets.configure)
    app.connect("builder-inited", staging.begin, priority=0)
    app.connect("builder-inited", gate.open_gate, priority=100)
    app.connect("builder-inited", references.listen)
    app.connect("env-get-outdated", outdated.find_outdated)
    app.connect("source-read", gate.read_as_checked, priority=0)
    app.connect("doctree-read", titles.unlink_title, priority=600)
    app.connect("env-get-updated", outdated.find_pages_to_rewrite, priority=900)
    app.connect("missing-reference", name_hidden_target, priority=900)
    app.connect("html-page-context", SharedSidebar(), priority=400)
    app.connect("html-page-context", withhold_sources, priority=600)
    app.connect("html-page-context", offer_notebook, priority=600)
    app.connect("html-page-context", titles.escape_titles, priority=900)
    app.connect("html-page-context", assets.choose_scripts, priority=900)
    app.connect("html-page-context", assets.show_problems, priority=900)
    app.connect("html-page-context", staging.note_page)
    app.connect("build-finished", references.refuse, priority=0)
    app.connect("build-finished", assets.copy_mathjax)
    app.connect("build-finished", write_result_pages)
    app.connect("build-finished", staging.finish, priority=1000)
    return {"env_version": 2, "parallel_read_safe": False, "parallel_write_safe": True}
