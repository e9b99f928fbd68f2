"""Which of a project's definitions some code can reach. This is the one walker of imports."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from shelf.store.code.mentions import STAR, Chain, Imported, Mentions, chain_of
from shelf.store.code.module import DOCSTRINGS, EVERYTHING, MAIN, TOP_LEVEL, Module
from shelf.store.code.sources import Sources
from shelf.store.digests import digest_values

CodeRecord = dict[str, dict[str, Any]]
"""By file: a digest of its `text`, and of each of its `definitions` that can be reached."""
Name = tuple[str, str]
"""A file, and a definition in it."""
_SEES_ITS_MODULE = {"globals", "eval", "exec"}
_READS_DOCSTRINGS = {"__doc__", "getdoc", "help"}
_TAKES_A_NAME = {"getattr", "hasattr", "methodcaller", "attrgetter"}


class Reach:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.modules: dict[str, Module] = {}
        self.reached: dict[Name, None] = {}
        """In the order found."""
        self.leads_to: dict[Name, set[Name]] = defaultdict(set)
        """The definitions that each one names."""
        self.libraries: set[str] = set()
        self.takes_any_module = False
        """Whether the code could get hold of any module that is loaded."""
        self._absent: set[str] = set()
        self._exploring: Name = ("", "")
        self._followed: set[tuple[Name, str, Chain]] = set()
        self._waiting: list[Name] = []
        self._attributes: set[str] = set()
        self._uncalled_methods: list[Name] = []
        self._calls_by_computed_name = False

    def add(self, module: Module, *names: str) -> None:
        """Import a module, and take in all that these definitions of it lead to."""
        self._enter(module)
        for name in names:
            self._take(module, name)
        while self._waiting:
            while self._waiting:
                label, name = self._exploring = self._waiting.pop()
                self._explore(self.modules[label], name)
            self._take_what_is_named_anywhere()

    def add_recorded(self, record: CodeRecord) -> None:
        for label, entry in record.items():
            if module := self.sources.get(label):
                self.add(module, *entry["definitions"])

    def record(self) -> CodeRecord:
        record: CodeRecord = {
            label: {"text": module.text_digest, "definitions": {}}
            for label, module in self.modules.items()
        }
        for label, name in sorted(self.reached):
            if digest := self.digest(label, name):
                record[label]["definitions"][name] = digest
        return record | {label: {"text": None, "definitions": {}} for label in sorted(self._absent)}

    def digest(self, label: str, name: str) -> str | None:
        """None for a top level that does nothing, since importing such a file changes nothing."""
        module = self.modules[label]
        if name == EVERYTHING:
            return "all"
        if name != TOP_LEVEL:
            return module.definitions[name].digest
        active = [each.label for each in self.imported_by(module) if _acts(each)]
        return digest_values([module.definitions[name].digest, active]) if active else None

    def mentions(self) -> Iterator[tuple[Name, Mentions]]:
        for label, name in self.reached:
            if name != EVERYTHING:
                yield (label, name), self.modules[label].definitions[name].mentions

    def imported_by(self, module: Module) -> list[Module]:
        """It, and the project's modules that importing it runs, in the order that they start."""
        found: dict[str, Module] = {}
        waiting = [module]
        while waiting:
            if (each := waiting.pop()).label not in found:
                found[each.label] = each
                names = (imported.executes for imported in _flat(each.imports))
                waiting += reversed([x for name in names for x in self._on_the_way_to(name)])
        return list(found.values())

    def _on_the_way_to(self, dotted: str) -> Iterator[Module]:
        parts = dotted.split(".")
        for depth in range(1, len(parts) + 1):
            above = ".".join(parts[:depth])
            if module := self.sources.find(above):
                yield module
            elif self.sources.is_package(above):
                self._absent.add(f"{'/'.join(parts[:depth])}/__init__.py")
            else:
                return

    def _enter(self, module: Module) -> None:
        if module.label not in self.modules:
            self.modules[module.label] = module
            self._take(module, TOP_LEVEL)
            self._import(module.package)
            for imported in _flat(module.imports):
                self._import(imported.executes)

    def _import(self, dotted: str) -> None:
        for module in self._on_the_way_to(dotted):
            self._enter(module)

    def _take(self, module: Module, name: str) -> None:
        key = (module.label, name)
        if key not in self.reached and (name in module.definitions or name == EVERYTHING):
            self.reached[key] = None
            self._waiting.append(key)

    def _explore(self, module: Module, name: str) -> None:
        if name == EVERYTHING:
            for each in [*module.definitions, *module.imports]:
                if each not in (MAIN, DOCSTRINGS):
                    self._look_up(module, (each,))
            return
        mentions = module.definitions[name].mentions
        self._attributes |= mentions.attributes | mentions.strings
        self._uncalled_methods += [
            (module.label, each) for each in module.definitions if each.startswith(f"{name}.")
        ]
        for imported in _flat(mentions.imports):
            self._import(imported.executes)
        for chain in sorted(mentions.chains):
            self._attributes.add(chain[0])
            self._look_up(module, chain)
            self._follow_imports(mentions.imports, chain)
            if chain[0] in _SEES_ITS_MODULE:
                self._take(module, EVERYTHING)
            self.takes_any_module |= chain[:2] == ("sys", "modules")
        for call in mentions.calls:
            self._look_for_reflection(call)

    def _look_for_reflection(self, call: ast.Call) -> None:
        callee = (chain_of(call.func) or ("",))[-1]
        spelled = [each.value for each in call.args[:2] if isinstance(each, ast.Constant)]
        if callee in _TAKES_A_NAME and not spelled:
            self._calls_by_computed_name = True
        elif callee == "import_module" and len(spelled) == len(call.args) == 1:
            self._follow(str(spelled[0]), ())
        elif callee == "__import__":
            self.takes_any_module = True

    def _take_what_is_named_anywhere(self) -> None:
        """An object's class is not known, so a method counts if any reached code says its name."""
        for label, name in self._uncalled_methods:
            if self._calls_by_computed_name or name.partition(".")[2] in self._attributes:
                self._take(self.modules[label], name)
        if self._attributes & _READS_DOCSTRINGS:
            for module in self.modules.values():
                self._take(module, DOCSTRINGS)

    def _look_up(self, module: Module, chain: Chain) -> None:
        if (step := (self._exploring, module.label, chain)) not in self._followed:
            self._followed.add(step)
            if chain[0] in module.definitions:
                self.leads_to[self._exploring].add((module.label, chain[0]))
            self._take(module, chain[0])
            self._follow_imports(module.imports, chain)

    def _follow_imports(self, imports: dict[str, list[Imported]], chain: Chain) -> None:
        for imported in imports.get(chain[0], []):
            named = (imported.attribute,) if imported.attribute else ()
            self._follow(imported.module, (*named, *chain[1:]))
        for imported in imports.get(STAR, []):
            self._follow(imported.module, chain)

    def _follow(self, dotted: str, chain: Chain) -> None:
        """From a module's name down a chain of attributes."""
        module, top = self.sources.find(dotted), dotted.partition(".")[0]
        if module:
            self._enter(module)
            if not chain or chain[0] == "__dict__":
                self._take(module, EVERYTHING)
            else:
                self._look_up(module, chain)
                self._look_up(module, ("__getattr__",))
        elif not self.sources.find(top) and top not in sys.stdlib_module_names:
            self.libraries.add(top)
        if self.sources.is_package(dotted):
            if chain:
                self._follow(f"{dotted}.{chain[0]}", chain[1:])
            else:
                self.takes_any_module = True


def _flat(imports: dict[str, list[Imported]]) -> Iterator[Imported]:
    return (imported for each in imports.values() for imported in each)


def _acts(module: Module) -> bool:
    top = module.definitions[TOP_LEVEL]
    return bool(top.nodes or top.context)


def changed_definitions(sources: Sources, record: CodeRecord) -> list[Name]:
    """What differs between the code that was recorded and the code that would run today."""
    texts = (getattr(sources.get(label), "text_digest", None) for label in record)
    if all(text == entry["text"] for text, entry in zip(texts, record.values(), strict=True)):
        return []
    reach = Reach(sources)
    reach.add_recorded(record)
    was, now = _by_name(record), _by_name(reach.record())
    return [name for name in was | now if was.get(name) != now.get(name)]


def _by_name(record: CodeRecord) -> dict[Name, str]:
    return {
        (label, name): digest
        for label, entry in record.items()
        for name, digest in entry["definitions"].items()
    }
