"""The verdicts on what pages say: missing, digits, claims, typed numbers and arithmetic."""

from dataclasses import replace
from decimal import Decimal

from shelf.checking.report import Report, Use
from shelf.citing.citations import CHOSEN, Citation, Claim, cite, read_claim, show, split_at_divider
from shelf.citing.evaluation import evaluate, holds_throughout, leaves_of, quantity_of
from shelf.citing.syntax import Literal
from shelf.citing.tables import choose_rows, read_column
from shelf.citing.widgets import widget_data
from shelf.citing.worked import WorkedExample
from shelf.errors import CitationError, ShelfError, Verdict
from shelf.pages.book import Book
from shelf.pages.model import Kind, Mention, Page
from shelf.pages.numerals import numerals_in
from shelf.store.precision import as_decimal, is_number
from shelf.store.results import Value


class ValueChecker:
    def __init__(self, book: Book, report: Report) -> None:
        self.book, self.report, self.results = book, report, report.results
        self._claims: list[tuple[Mention, Claim]] = []
        self._unsourced: list[tuple[Mention, str]] = []

    def check(self) -> None:
        for page in self.report.pages.values():
            first_use = len(self.report.uses)
            for mention in page.mentions:
                try:
                    self._mention(page, mention)
                except (CitationError, ShelfError) as error:
                    self.report.refuse(mention, error)
            self._check_givens(self.report.uses[first_use:])
        # Claims come last: an operand's precision may rest on digits printed on a later page.
        for mention, claim in self._claims:
            self._check_claim(mention, claim)

    def _mention(self, page: Page, mention: Mention) -> None:
        match mention.kind:
            case Kind.CITATION:
                known, text = self.report.citations, page.names.expand(mention.text)
                if text not in known:
                    known[text] = cite(self.results, text)
                self._printed(page, mention, known[text])
            case Kind.CLAIM:
                text = page.names.expand_claim(mention.text)
                claim = read_claim(self.results, text)
                self._claims.append((mention, claim))
                self.report.claims.add(" ".join(text.split()))
                self.report.uses.append(Use(page, mention, claim.operands, term=claim.term))
            case Kind.GIVEN:
                self._given(mention)
            case Kind.NUMERAL:
                self.report.add(
                    mention,
                    Verdict.TYPED_NUMBER,
                    f"{mention.text} is neither cited nor given; cite it with {{glue:text}}, or "
                    f"if it is chosen or quoted write {{given}}`{mention.text}`",
                )
            case Kind.WORKED:
                self._worked(page, mention)
            case Kind.TABLE:
                self._table(page, mention)
            case Kind.WIDGET:
                _, operands = widget_data(self.results, mention.text, mention.option, page.names)
                self.report.uses.append(Use(page, mention, operands))

    def _printed(self, page: Page, mention: Mention, citation: Citation) -> None:
        self.report.uses.append(Use(page, mention, citation.operands, citation))
        inferred = self.report.inferred
        for key, implied in citation.implied_tolerances().items():
            inferred[key] = min(inferred.get(key, implied), implied, key=lambda each: each.amount)
        self._check_digits(mention, citation)

    def _check_digits(self, mention: Mention, citation: Citation) -> None:
        if citation.has_too_many_digits:
            self.report.add(
                mention,
                Verdict.TOO_MANY_DIGITS,
                f"{citation.expression} prints as {citation.printed.text} but is known only to "
                f"±{float(citation.spread):.2g}; print fewer digits, as with :{_coarser(citation)}",
            )

    def _table(self, page: Page, table: Mention) -> None:
        rows, operands = choose_rows(self.results, table.text, table.option, page.names)
        self.report.uses.append(Use(page, table, operands))
        for number, line in enumerate(table.body):
            column = table._replace(line=table.body_line + number)
            try:
                cells = read_column(self.results, rows, line, page.names)[1] if line.strip() else []
                for cell in cells:
                    for piece in cell:
                        if isinstance(piece, Citation) and piece.operands:
                            self._printed(page, column, piece)
            except (CitationError, ShelfError) as error:
                self.report.refuse(column, error)

    def _worked(self, page: Page, block: Mention) -> None:
        example = WorkedExample(self.results, page.names)
        for number, line in enumerate(block.body):
            if not line.strip():
                continue
            mention = block._replace(line=block.body_line + number, text=line, passage="", body=())
            try:
                step = example.step(line)
            except (CitationError, ShelfError) as error:
                return self.report.refuse(mention, error)
            self.report.uses.append(Use(page, mention, step.operands))
            for citation in step.citations:
                self._printed(page, mention, citation)
            if step.target:
                self._check_digits(mention, replace(step.target, printed=step.printed))
            if miss := step.miss():
                self.report.add(mention, Verdict.BAD_ARITHMETIC, miss)
            if CHOSEN not in step.remark:
                literals = (leaf for leaf in leaves_of(step.term) if type(leaf) is Literal)
                self._unsourced += [(mention, literal.text) for literal in literals]
        return None

    def _given(self, mention: Mention) -> None:
        shown, source = split_at_divider(mention.text)
        if source is None:
            self._unsourced.append((mention, shown))
        elif source != CHOSEN and source not in self.book.reference_keys:
            raise CitationError(f"the source {source!r} is not in references.bib; add it there")

    def _check_givens(self, uses: list[Use]) -> None:
        """A measurement must not pass as a given."""
        unsourced, self._unsourced = self._unsourced, []
        numerals = [
            (m, n) for m, text in unsourced for n, _ in numerals_in(text) if n.significant >= 3
        ]
        if not numerals:
            return
        printed = [use.citation for use in uses if use.citation and is_number(use.citation.value)]
        cited = {each.expression: abs(as_decimal(each.value)) for each in printed}  # type: ignore[arg-type]
        for mention, numeral in numerals:
            for expression, value in cited.items():
                if abs(value - numeral.value) * 2 <= numeral.last_digit:
                    escape = (
                        "the remark `# chosen`" if mention.kind is Kind.WORKED else "`:: chosen`"
                    )
                    self.report.add(
                        mention,
                        Verdict.TYPED_NUMBER,
                        f"the given {numeral.text} equals {expression}, which this page cites; "
                        f"cite it, or add {escape} if the likeness is chance",
                    )
                    break

    def _is_unbounded(self, value: Value) -> bool:
        """Whether a number varies from run to run by an amount that nobody recorded."""
        result, path = self.results[value.stem], value.path[1:]
        # A result of format 1 declared its counts exact, wherever they lay, and is judged so.
        kinds = (float,) if result.meta.get("format") == 1 else (float, int)
        return (
            type(value.value) in kinds
            and not value.key.startswith("len(")
            and result.varies(path)
            and not result.precision.declares(path, value.value)
        )

    def _check_claim(self, mention: Mention, claim: Claim) -> None:
        tolerance = self.report.tolerance
        if loose := [value.key for value in claim.operands if self._is_unbounded(value)]:
            self.report.add(
                mention,
                Verdict.FALSE_CLAIM,
                f"“{claim.words}” rests on {', '.join(loose[:3])}, which the lab lists in VARIES "
                "with no precision, so another run could overturn it; add its measured spread to "
                "PRECISION, or claim less",
            )
            return
        if not evaluate(claim.term).value:
            fault = "does not hold"
        elif not holds_throughout(claim.term, lambda value: quantity_of(value, tolerance(value))):
            fault = "could fail within the precision of its operands"
        else:
            return
        operands = ", ".join(
            f"{value.key} = {show(value.value)} ({tolerance(value)})"
            for value in claim.operands[:6]
        )
        self.report.add(
            mention,
            Verdict.FALSE_CLAIM,
            f"“{claim.words}”: {claim.condition} {fault}, with {operands}; rewrite the sentence "
            "and its condition to say what the result shows",
        )


def _coarser(citation: Citation) -> str:
    """A format that would pass."""
    size = Decimal(repr(citation.value)).adjusted()
    place = citation.spread.adjusted()
    if citation.printed.text.endswith("%") and place <= -2:
        return f".{-place - 2}%"
    return f".{-place}f" if -6 <= place <= 0 and size >= place else f".{max(size - place + 1, 2)}g"
