"""Did fine-tuning make the answers better for their audience?

This joins both models' outputs to the blind, model-labelled judgements in `inputs`. A text
that has no judgement is reported as unjudged, and goes on a shuffled sheet in `lab/scratch`:
fill that in, and append it to the judgements.
"""

from statistics import mean
from typing import Any

from lab.kit.stats.statistics import bootstrap, differences
from lab.kit.training.scratch import scratch_file
from lab.workshop.ch20_audience import judging
from lab.workshop.ch20_audience.audience_task import LEVELS, Example, json_lines, read_cases
from lab.workshop.ch20_audience.readability import count, reading_grade
from shelf import Lab

ARMS = ("base", "prompted", "adapted")

# Counts and marks are arithmetic on stored texts. A mean loss, or a gap between two, has the
# precision that its own lab gives the validation loss, from the spread over seeds. Another
# release of torch moved each model's count of recognised labels by one.
PRECISION = {
    "data": 1e-6,
    "models": 1e-6,
    "models.causal.loss": 0.04,
    "models.t5.loss": 0.025,
    "models.*.own_label_best.adapted": 1,
    "changes": 0.025,
}
FINDINGS = """
Of {texts} different texts, {unjudged} have no model-labelled judgement.
Of {len(data.cases)} adapted answers, those judged to have improved:
{models.causal.name}: {models.causal.against.base.improved} against its base, and \
{models.causal.against.prompted.improved} against prompting.
{models.t5.name}: {models.t5.against.base.improved} against its base, and \
{models.t5.against.prompted.improved} against prompting.
"""


def gap(first: list[float], second: list[float]) -> dict[str, float]:
    """The mean paired difference, with its 95% bootstrap interval."""
    gaps = differences(first, second)
    return {"mean": gaps.mean()} | bootstrap(gaps)._asdict()


def mark(output: dict[str, Any], judgement: Any) -> dict[str, Any]:
    grade = reading_grade(output["text"])
    marks = "unjudged"
    if judgement:
        marks = "/".join(str(judgement[scale]) for scale in judging.SCALES)
        marks = ", ".join([marks, *judgement["faults"]])
    return output | {"grade": grade, "judgement": judgement, "marks": marks}


def summarise(cases: list[Example], answers: list[dict[str, Any]]) -> dict[str, Any]:
    judged = [answer["judgement"] for answer in answers if answer["judgement"]]
    grades: dict[str, list[float]] = {level: [] for level in LEVELS}
    for case, answer in zip(cases, answers, strict=True):
        if answer["grade"] is not None:
            grades[case.level].append(answer["grade"])
    return {
        "judged": len(judged),
        "unjudged": len(answers) - len(judged),
        "finished": sum(answer["finished"] for answer in answers),
        "grades": {level: mean(values) if values else None for level, values in grades.items()},
        "scores": {s: mean(j[s] for j in judged) if judged else None for s in judging.SCALES},
        "faults": {fault: sum(fault in j["faults"] for j in judged) for fault in judging.FAULTS},
    }


def compare(before: list[dict[str, Any]], after: list[dict[str, Any]]) -> dict[str, Any]:
    pairs = [(b["judgement"], a["judgement"]) for b, a in zip(before, after, strict=True)]
    verdicts = [judging.verdict(*pair) for pair in pairs]
    result = {"verdicts": verdicts, "improved": verdicts.count("improved")}
    if both := [(b, a) for b, a in pairs if a and b]:
        for scale in judging.SCALES:
            result[scale] = gap([a[scale] for _, a in both], [b[scale] for b, _ in both])
        result["total"] = gap(
            [judging.total(a) for _, a in both], [judging.total(b) for b, _ in both]
        )
    return result


def assess(run: dict[str, Any], cases: list[Example], judgements: Any) -> dict[str, Any]:
    answers = {
        arm: [
            mark(output, judgements.get(judging.key(case, output["text"])))
            for case, output in zip(cases, run["outputs"][arm], strict=True)
        ]
        for arm in ARMS
    }
    own, recognised = {}, {}
    for arm, losses in run["test_losses"].items():
        own[arm] = [losses[case.level][i] for i, case in enumerate(cases)]
        lowest = map(min, *losses.values())
        recognised[arm] = sum(a == b for a, b in zip(own[arm], lowest, strict=True))
    return {
        "name": run["name"],
        "loss": {arm: mean(own[arm]) for arm in own} | {"fall": gap(own["base"], own["adapted"])},
        "own_label_best": recognised,
        "arms": {arm: summarise(cases, answers[arm]) for arm in ARMS},
        "against": {arm: compare(answers[arm], answers["adapted"]) for arm in ARMS[:2]},
        "answers": answers,
    }


def by_question(run: dict[str, Any]) -> list[float]:
    """Validation losses averaged over a question's three levels, which are not independent."""
    losses, n = run["training"]["kept_losses"], len(LEVELS)
    return [mean(losses[start : start + n]) for start in range(0, len(losses), n)]


def measure(lab: Lab) -> dict[str, Any]:
    runs = {"causal": lab.result("audience_causal"), "t5": lab.result("audience_t5")}
    cases = read_cases(lab.input("audience_cases.jsonl"))
    judgements = judging.read_judgements(lab.input("audience_judgements.jsonl"))
    written = [
        r for _, r in json_lines(lab.input("audience_answers.jsonl"), ("id", "split", *LEVELS))
    ]
    train = [row for row in written if row["split"] == "train"]
    keys = {
        judging.key(case, output["text"])
        for run in runs.values()
        for outputs in run["outputs"].values()
        for case, output in zip(cases, outputs, strict=True)
    }
    if unjudged := keys - judgements.keys():
        sheet = scratch_file("audience_sheet.jsonl")
        sheet.write_text(judging.blind_sheet(unjudged), encoding="utf-8")
    return {
        "texts": len(keys),
        "unjudged": len(unjudged),
        "data": {
            "questions": {"train": len(train), "validation": len(written) - len(train)},
            "levels": {
                level: {
                    "example": train[1][level],
                    "counts": count(train[1][level])._asdict(),
                    "example_grade": reading_grade(train[1][level]),
                    "grade": mean(reading_grade(row[level]) or 0 for row in train),
                    "cases": sum(case.level == level for case in cases),
                }
                for level in LEVELS
            },
            "cases": [vars(case) | {"grade": reading_grade(case.answer)} for case in cases],
        },
        "models": {name: assess(run, cases, judgements) for name, run in runs.items()},
        "changes": {
            name: gap(by_question(changed), by_question(runs["t5"]))
            for name, changed in runs["t5"]["changes"].items()
        },
    }


if __name__ == "__main__":
    Lab.main(measure)
