"""Links from cited values to the Shelf, and the data behind their hover cards."""

import json
import re
import zlib
from typing import Any
from urllib.parse import quote

from sphinx.environment import BuildEnvironment
from sphinx.util.osutil import relative_uri

from shelf.citing.citations import Citation
from shelf.render.gate import edition_of
from shelf.store.results import Value

SHELF_FOLDER = "_shelf"
_OPERANDS_ON_A_CARD = 12


def anchor(key: str) -> str:
    """An id that needs no escaping in HTML, in an address or in TeX."""
    if re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*|\[\d+\])*", key, re.ASCII):
        return key.replace("[", ".").replace("]", "")
    readable = re.sub(r"[^A-Za-z0-9]+", "-", key)[:60].strip("-")
    return f"{readable}-{zlib.crc32(key.encode(errors='replace')):08x}"


def shelf_folder_from(env: BuildEnvironment) -> str:
    return relative_uri(env.app.builder.get_target_uri(env.docname), SHELF_FOLDER)


def script_json(data: Any) -> str:
    """JSON that cannot close the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def full_value(value: object) -> str:
    """As text, because JavaScript would round a long integer."""
    return value if isinstance(value, str) else json.dumps(value)


class Cards:
    """The cards of the page being read."""

    def __init__(self, env: BuildEnvironment) -> None:
        self.edition = edition_of(env)
        self.report = self.edition.report
        self.is_html = env.app.builder.format == "html"
        self.folder = shelf_folder_from(env) if self.is_html else ""
        self._numbers: dict[str, int] = {}
        self._cards: list[dict[str, Any]] = []
        self._results: dict[str, dict[str, Any]] = {}

    @classmethod
    def of(cls, env: BuildEnvironment) -> Cards:
        if "shelf_cards" not in env.temp_data:
            env.temp_data["shelf_cards"] = cls(env)
        return env.temp_data["shelf_cards"]

    def add(self, citation: Citation) -> tuple[int, str]:
        """A citation's card number, and the address of its entry on the Shelf."""
        if citation.expression not in self._numbers:
            self._numbers[citation.expression] = len(self._cards)
            shown = list(filter(self.edition.shows, citation.operands))
            operands = shown[: 1 if citation.direct else _OPERANDS_ON_A_CARD]
            card: dict[str, Any] = {"operands": [self._operand(value) for value in operands]}
            if not citation.direct or not operands:
                card["expression"] = citation.expression
                card["value"] = full_value(citation.value)
                card["precision"] = f"±{float(citation.spread):.2g}" if citation.spread else "exact"
                card["more"] = len(citation.operands) - len(operands)
            self._cards.append(card)
        number = self._numbers[citation.expression]
        if not (shown_operands := self._cards[number]["operands"]):
            return number, self._page(citation.operands[0].stem)
        first = shown_operands[0]
        return number, f"{self._page(first['stem'])}#{first['anchor']}"

    def _page(self, stem: str) -> str:
        return f"{self.folder}/{quote(stem)}.html"

    def link_in_tex(self, citation: Citation, tex: str) -> str:
        if not self.is_html:
            return f"{{{tex}}}"
        number, href = self.add(citation)
        return rf"{{\href{{{href}}}{{\class{{cited card-{number}}}{{{tex}}}}}}}"

    def _operand(self, value: Value) -> dict[str, Any]:
        if value.stem not in self._results:
            result = self.report.results[value.stem]
            self._results[value.stem] = {
                "page": self._page(value.stem),
                "file": result.label,
                "machine": self.edition.machine(result),
                "command": self.edition.command(result),
            }
        return {
            "stem": value.stem,
            "key": value.key,
            "anchor": anchor(value.key),
            "value": full_value(value.value)[:400],
            "precision": str(self.report.tolerance(value)),
        }

    def html(self) -> str:
        data = script_json({"cards": self._cards, "results": self._results})
        return f'<script type="application/json" id="shelf-cards">{data}</script>'

    def __bool__(self) -> bool:
        return bool(self._cards)
