"""`{shelf}`: the lists of the Shelf appendix, made from results, roster and citations."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from docutils import nodes

from shelf.citing.citations import CHOSEN, split_at_divider
from shelf.citing.formats import print_value
from shelf.errors import CitationError
from shelf.pages.model import Kind
from shelf.render.cards import shelf_folder_from
from shelf.render.directives import ShelfDirective, link_to
from shelf.render.gate import edition_of
from shelf.render.nodes import as_text, element, span
from shelf.store.results import Result
from shelf.store.roster import Roster
from shelf.store.scripts import find_labs

Content = str | nodes.Node | list[nodes.Node]
Listing = tuple[list[str], list[list[Content]]]
"""Labels, and entries: each a heading followed by one fact for each label."""
KEPT = "Kept after its code changed"
UNEXECUTED = "Changed, and not run by the probe"


def unexecuted(result: Result) -> str:
    """The changed definitions that a kept result was not tested against."""
    return ", ".join(map(str, result.meta.get("kept", {}).get("unexecuted", [])))


def size_text(count: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if count >= scale:
            return f"{print_value(count / scale, '.1f').text}\u00a0{unit}"
    return f"{count}\u00a0B"


def _inline(content: Content) -> list[nodes.Node]:
    if isinstance(content, str):
        return [as_text(content)]
    return content if isinstance(content, list) else [content]


def _joined(items: Iterable[Content], separator: str = ", ") -> list[nodes.Node]:
    joined: list[nodes.Node] = []
    for item in items:
        joined += [nodes.Text(separator), *_inline(item)]
    return joined[1:]


def _entry(labels: list[str], row: list[Content]) -> nodes.Node:
    heading, *facts = row
    lines = [
        nodes.paragraph(
            "", "", span(nodes.Text(f"{label}: "), class_="shelf-label"), *_inline(fact)
        )
        for label, fact in zip(labels, facts, strict=True)
        if fact
    ]
    return element("div", nodes.paragraph("", "", *_inline(heading)), *lines, class_="shelf-entry")


class Inventory(ShelfDirective):
    required_arguments = 1
    has_content = False

    def make(self) -> list[nodes.Node]:
        results = self.report.results
        self.edition = edition_of(self.env)
        self.all = list(filter(self.edition.lists, (results[stem] for stem in results.paths)))
        self.executed = [result for result in self.all if result.executed]
        self.traced = list(filter(self.edition.tells_origin, self.executed))
        listings = {
            "models": self._models,
            "data": self._data,
            "results": self._results,
            "machines": self._machines,
            "quoted": self._quoted,
            "gaps": self._gaps,
        }
        if self.arguments[0] not in listings:
            raise CitationError(f"{{shelf}} lists one of: {', '.join(listings)}")
        labels, rows = listings[self.arguments[0]]()
        if not rows:
            return [nodes.paragraph("", "None.")]
        return [_entry(labels, row) for row in rows]

    def _result_link(self, result: Result) -> nodes.Node:
        address = f"{shelf_folder_from(self.env)}/{quote(result.stem)}.html"
        return nodes.reference("", result.stem, refuri=address, internal=True)

    def _page_link(self, name: str) -> nodes.Node:
        return link_to(f"/{name}", "doc", self.env.docname)

    def _citing(self, results: list[Result]) -> list[nodes.Node]:
        """The pages that cite these results, or results worked out from them."""
        stems = {each for result in results for each in self.report.results.downstream(result.stem)}
        citing = {name for stem in stems for name in self.edition.pages_by_result.get(stem, [])}
        return _joined(
            (self._page_link(name) for name in self.report.pages if name in citing), "; "
        )

    def _models(self) -> Listing:
        roster, rows = Roster(self.report.results.project), []
        for role, entry in roster.roles.items():
            using = [result for result in self.traced if role in result.meta.get("models", {})]
            known: dict[str, Any] = {}
            for result in using:
                known = result.meta["models"][role] | known
            size = [f"{known['parameters']:,} parameters"] if "parameters" in known else []
            size += [size_text(known["bytes"])] if "bytes" in known else []
            revision, licence = (
                str(entry.get("revision", "")),
                str(entry.get("licence", "not stated")),
            )
            row: list[Content] = [
                entry["id"],
                role,
                revision,
                ", ".join(size) if self.edition.has_solutions else "",
                licence,
                self._citing(using),
            ]
            rows += [row] if using else []
        return ["Role", "Revision", "Size", "Licence", "Used in"], rows

    def _data(self) -> Listing:
        sets: dict[str, tuple[dict[str, Any], dict[str, None]]] = {}
        for entry in (each for r in self.traced for each in r.meta.get("data", {}).values()):
            splits = sets.setdefault(str(entry.get("name")), (entry, {}))[1]
            size = f" ({entry.get('size', 0):,})" if self.edition.has_solutions else ""
            splits[f"{entry.get('split')}{size}"] = None
        rows: list[list[Content]] = [
            [
                name,
                str(entry.get("source")),
                "; ".join(splits),
                str(entry.get("licence")),
                str(entry.get("credit")),
            ]
            for name, (entry, splits) in sorted(sets.items())
        ]
        return ["Source", "Parts read (records)", "Licence", "Credit"], rows

    def _results(self) -> Listing:
        rows: list[list[Content]] = []
        for result in self.executed:
            heading: list[Content] = [self._result_link(result)]
            facts: list[Content] = ["", "", "", ""]
            if self.edition.is_whole(result):
                heading.append(size_text(result.path.stat().st_size))
                question, kept = str(result.meta.get("question", "")), result.meta.get("kept", {})
                facts = [
                    question,
                    str(kept.get("reason", "")),
                    unexecuted(result),
                    result.meta["script"],
                ]
            rows.append([_joined(heading), *facts, self._citing([result])])
        return ["Question", KEPT, UNEXECUTED, "Script", "Cited in"], rows

    def _machines(self) -> Listing:
        machines: dict[tuple[str, str], list[Result]] = {}
        for result in self.traced:
            python = str(result.meta.get("machine", {}).get("python", ""))
            machines.setdefault((result.machine, python), []).append(result)
        rows: list[list[Content]] = [
            [machine, python, _joined(map(self._result_link, results))]
            for (machine, python), results in machines.items()
        ]
        return ["Python", "Results"], rows

    def _quoted(self) -> Listing:
        quoted: dict[tuple[str, str], dict[str, None]] = {}
        hidden = not self.edition.has_solutions
        for page in self.report.pages.values():
            for mention in page.mentions:
                if mention.kind is Kind.GIVEN and not (hidden and mention.in_solution):
                    shown, source = split_at_divider(mention.text)
                    if source and source != CHOSEN:
                        quoted.setdefault((source, page.name), {})[shown] = None
        has_bibliography = "sphinxcontrib.bibtex" in self.env.app.extensions
        rows: list[list[Content]] = [
            [
                "; ".join(numbers),
                self.inline(f"{{cite:t}}`{source}`") if has_bibliography else source,
                self._page_link(name),
            ]
            for (source, name), numbers in quoted.items()
        ]
        return ["Quoted from", "In"], rows

    def _gaps(self) -> Listing:
        rows: list[list[Content]] = [
            [self._result_link(r), str(r.meta.get("question", "")), str(r.meta.get("cause", ""))]
            for r in self.all
            if not r.executed
        ]
        results = self.report.results
        for name, script in find_labs(results.project, besides=results.paths).items():
            rows.append([name, script.question, "It has not been run."])
        return ["Question", "Why it has no result"], rows
