"""Score your own bank of multiple-choice questions: python -m lab.score BANK."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from lab.kit.banks import BankError, read_bank
from lab.kit.exams.report import compare, describe_bank
from lab.kit.exams.report_tables import print_report
from lab.kit.procedures import PROCEDURES
from lab.kit.questions import LETTERS, Question
from shelf import ShelfError, Unavailable
from shelf.store.digests import digest_values
from shelf.store.project import write_json

# The scorer is tested to this tolerance in float32.
LOGPROB_PRECISION = {"models[*].items": 1e-3}

Procedure = StrEnum("Procedure", PROCEDURES)  # type: ignore[misc]
Device = StrEnum("Device", ["auto", "cpu", "cuda", "mps"])
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def main(
    bank: Annotated[Path, typer.Argument(help="A .csv, .tsv, .xlsx or .jsonl file.")],
    model: Annotated[
        list[str] | None,
        typer.Option(help="A role, a repository id or a folder; repeat it. Default: small."),
    ] = None,
    procedure: Annotated[
        list[Procedure] | None,
        typer.Option(case_sensitive=False, help="Repeat it for several. Default: all three."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also save everything in this .json file.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Print the bank as JSON, and load no model.")
    ] = False,
    encoding: Annotated[str, typer.Option(help="That of a text file.")] = "utf-8-sig",
    device: Annotated[Device, typer.Option()] = Device.auto,
) -> None:
    """Score a bank whose columns are question, A, B, ..., answer and, if you like, topic."""
    _refuse_wrong_call(out, check, encoding)
    try:
        questions = read_bank(bank, encoding)
        if check:
            print(json.dumps(_as_read(questions), indent=2))
            return
        # Importing torch takes seconds, which --check and a faulty bank need not wait for.
        from lab.kit.exams.sitting import sit_all

        roles = list(dict.fromkeys(model or ["small"]))
        models = sit_all(roles, questions, procedure or PROCEDURES, device.value)
        report = {
            "bank": {"name": bank.name, **describe_bank(questions)},
            "comparisons": compare(models),
            "models": models,
        }
        print_report(report)
        if out:
            # The digest lets `shelf check` tell if a value is edited afterwards.
            meta = {"precision": LOGPROB_PRECISION, "digest": digest_values(report)}
            write_json(out, {"_meta": meta, **report})
    except (BankError, OSError, ShelfError, Unavailable) as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None


def _refuse_wrong_call(out: Path | None, check: bool, encoding: str) -> None:
    if out and check:
        raise typer.BadParameter("--check scores nothing, so it saves nothing", param_hint="--out")
    # No bank ends in .json, so this also keeps a slip of the hand from overwriting one.
    if out and out.suffix.lower() != ".json":
        raise typer.BadParameter(f"{out} does not end in .json", param_hint="--out")
    try:
        "".encode(encoding)
    except LookupError as error:
        raise typer.BadParameter(str(error), param_hint="--encoding") from None


def _as_read(questions: list[Question]) -> dict[str, Any]:
    rows = [
        {
            "id": question.id,
            "question": question.text,
            "options": question.options,
            "answer": LETTERS[question.answer],
            "topic": question.topic,
        }
        for question in questions
    ]
    return describe_bank(questions) | {"questions": rows}


if __name__ == "__main__":
    app(prog_name="python -m lab.score")
