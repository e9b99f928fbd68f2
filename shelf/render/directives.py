"""Worked examples, formulas, tables, widgets, and passages that wait on a lab."""

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx import addnodes
from sphinx.util.docutils import SphinxDirective

from shelf.citing.citations import Citation
from shelf.citing.tables import Cell, choose_rows, read_column
from shelf.citing.typesetting import typeset
from shelf.citing.widgets import widget_data
from shelf.citing.worked import WorkedExample
from shelf.pages import formulas
from shelf.render.cards import Cards, script_json
from shelf.render.gate import FAULTS, QUOTED_PAGE, edition_of, names_of, refuse, report_of
from shelf.render.nodes import as_text, cited_node, element, span, table_node
from shelf.render.roles import broken


class ShelfDirective(SphinxDirective):
    has_content = True
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        self.report, self.names = report_of(self.env), names_of(self.env)
        try:
            return self.make()
        except FAULTS as error:
            refuse(self.env, error, self.lineno)
            return [nodes.paragraph("", "", broken(str(error), error))]

    def make(self) -> list[nodes.Node]:
        raise NotImplementedError

    def inline(self, text: str) -> list[nodes.Node]:
        return list(self.state.inline_text(text, self.lineno)[0])

    def blocks(self, lines: list[str], offset: int = 0) -> list[nodes.Node]:
        holder = nodes.container()
        self.state.nested_parse(StringList(lines), self.content_offset + offset, holder)
        return list(holder.children)


def link_to(target: str, kind: str, docname: str, text: str = "") -> nodes.Node:
    """A link to a page (`doc`) or a label (`ref`), under its own title unless given a text."""
    return addnodes.pending_xref(
        "",
        nodes.inline("", text or target),
        refdomain="std",
        reftype=kind,
        reftarget=target,
        refdoc=docname,
        refexplicit=bool(text),
    )


class Worked(ShelfDirective):
    def make(self) -> list[nodes.Node]:
        example, cards = WorkedExample(self.report.results, self.names), Cards.of(self.env)
        self.env.get_domain("math").data["has_equations"][self.env.docname] = True
        steps = []
        for step in (example.step(line) for line in self.content if line.strip()):
            line = nodes.paragraph(classes=["worked-step"])
            for piece in typeset(step, cards.link_in_tex):
                line += [nodes.math("", rf"\displaystyle {piece}"), nodes.Text(" ")]
            if step.remark:
                line += span(*self.inline(step.remark), class_="worked-remark")
            steps.append(line)
        return [element("div", *steps, class_="worked")]


class ShowsFormulas(ShelfDirective):
    def part(self, name: str, offset: int, lines: list[str]) -> list[nodes.Node]:
        blocks = self.blocks(lines, offset)
        if name != formulas.FORMULA:
            if not blocks or not isinstance(blocks[0], nodes.paragraph):
                blocks.insert(0, nodes.paragraph())
            blocks[0].insert(0, [nodes.strong("", f"{name}:"), nodes.Text(" ")])  # type: ignore[attr-defined]
        return blocks


class Formula(ShowsFormulas):
    required_arguments = 1
    option_spec = {"label": directives.unchanged}

    def make(self) -> list[nodes.Node]:
        title = nodes.rubric("", "", *self.inline(self.arguments[0]))
        if "label" in self.options:
            self.options["name"] = self.options["label"]
            self.add_name(title)
        parts = formulas.split_parts(list(self.content))
        shown = {name: self.part(name, *parts[name]) for name in formulas.PARTS}
        heading = element("summary", span(nodes.Text("Its symbols, and how to say it")))
        folded = element("details", heading, *shown[formulas.SYMBOLS], *shown[formulas.SPEECH])
        above = [*shown[formulas.WORDS], *shown[formulas.FORMULA]]
        below = [*shown[formulas.EXAMPLE], *shown[formulas.CHECK]]
        return [element("div", title, *above, folded, *below, class_="formula")]


class FormulaSheet(ShowsFormulas):
    def make(self) -> list[nodes.Node]:
        sheet: list[nodes.Node] = []
        here, has_solutions = self.env.docname, edition_of(self.env).has_solutions
        for page in self.report.pages.values():
            self.env.temp_data[QUOTED_PAGE] = page.name
            for formula in (x for x in page.formulas if has_solutions or not x.in_solution):
                title = nodes.rubric("", "", *self.inline(formula.title))
                source = nodes.paragraph("", "From ", link_to(f"/{page.name}", "doc", here))
                if formula.label:
                    example = link_to(formula.label.lower(), "ref", here, "worked example")
                    source += [nodes.Text(", with a "), example]
                source += nodes.Text(".")
                body = [
                    block
                    for name, text in formula.summary.items()
                    for block in self.part(name, 0, text.split("\n"))
                ]
                sheet.append(element("div", title, *body, source, class_="formula"))
                sheet[-1][QUOTED_PAGE] = page.name  # type: ignore[index]
        self.env.temp_data[QUOTED_PAGE] = here
        return sheet


class ResultTable(ShelfDirective):
    required_arguments = 1
    option_spec = dict.fromkeys(["caption", "name", "rows"], directives.unchanged)

    def make(self) -> list[nodes.Node]:
        results = self.report.results
        rows, _ = choose_rows(results, self.arguments[0], self.options.get("rows", ""), self.names)
        columns = [
            read_column(results, rows, line, self.names) for line in self.content if line.strip()
        ]
        numeric = {n for n, (_, cells) in enumerate(columns) if all(map(_is_numeric, cells))}
        body = [[self._cell(cells[n]) for _, cells in columns] for n in range(len(rows))]
        node = table_node([self.inline(header) for header, _ in columns], body, numeric)
        if "caption" in self.options:
            node.insert(0, nodes.title("", "", *self.inline(self.options["caption"])))
        self.set_source_info(node)
        self.add_name(node)
        return [node]

    def _cell(self, cell: Cell) -> list[nodes.Node]:
        shown: list[nodes.Node] = []
        for piece in cell:
            if isinstance(piece, str):
                shown += self.inline(piece) if "$" in piece else [nodes.Text(piece)]
            else:
                shown.append(cited_node(piece) if piece.operands else as_text(piece.printed.text))
        return shown


def _is_numeric(cell: Cell) -> bool:
    return any(isinstance(piece, Citation) and piece.printed.number is not None for piece in cell)


class IfExecuted(ShelfDirective):
    required_arguments = 1

    def make(self) -> list[nodes.Node]:
        executed = self.report.results[self.arguments[0]].executed
        return self.blocks(list(self.content)) if executed == (self.name == "if-executed") else []


class Widget(ShelfDirective):
    required_arguments = 1
    option_spec = {"data": directives.unchanged}

    def make(self) -> list[nodes.Node]:
        name = self.arguments[0]
        data, _ = widget_data(self.report.results, name, self.options.get("data", ""), self.names)
        script = f'<script type="application/json">{script_json(data)}</script>'
        fallback = element("div", *self.blocks(list(self.content)), class_="widget-fallback")
        data_node = nodes.raw("", script, format="html")
        return [element("div", data_node, fallback, class_="widget", data_widget=name)]
