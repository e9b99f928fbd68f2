"""Does a retrieved passage help a language model to answer?

The medium model answers the first few policy questions three times, greedily: from memory, after
reading the section known to hold the answer, and after reading whatever the last search put first.
"""

from functools import cache, partial
from typing import Any

from lab.kit.datasets import policies
from lab.kit.generation.decoding import continue_text, in_chat_template
from lab.kit.models import load_model
from lab.kit.retrieval.pieces import cut
from lab.meaning.ch10_retrieval.known_answers import is_hit, read_questions
from shelf import Lab

RUN = "reranked"
QUESTIONS = 6
MAX_NEW_TOKENS = 40
WITHOUT = "Answer this question about GitHub's rules in one sentence.\n\nQuestion: {question}"
WITH = "Passage: {passage}\n\nUse the passage. " + WITHOUT

PRECISION = {"probe": 1e-4}

FINDINGS = """
The first of {len(questions)} questions: {questions[0].question}
From memory: {questions[0].without:q}
With the right section: {questions[0].known:q}
With what the search returned: {questions[0].retrieved:q}
"""


@cache
def reply(model: Any, tokenizer: Any, message: str) -> str:
    """A reply that the limit cut off ends in three dots."""
    written = continue_text(model, tokenizer, in_chat_template(tokenizer, message), MAX_NEW_TOKENS)
    return " ".join(written.text.split()) + ("" if written.finished else " …")


def answer(model: Any, tokenizer: Any, case: dict[str, Any]) -> dict[str, Any]:
    question = case["question"]
    replies = {"without": reply(model, tokenizer, WITHOUT.format(question=question))}
    for kind, passage in case["passages"].items():
        replies[kind] = reply(model, tokenizer, WITH.format(passage=passage, question=question))
    return case | replies


def measure(lab: Lab) -> dict[str, Any]:
    run = lab.result("retrieval")["runs"][RUN]
    pieces = cut(policies.load(lab.input("policy_files.txt")), run["cut"])
    questions = list(read_questions(lab.input("policy_questions.csv")).items())[:QUESTIONS]
    cases = []
    for (question, answers), found in zip(questions, run["questions"], strict=False):
        known = next(piece for piece in pieces if is_hit(piece, answers[:1]))
        retrieved = pieces[found["first"]]
        passages = {"known": known.text, "retrieved": retrieved.text}
        cases.append({"question": question, "passages": passages})
    return {
        "max_new_tokens": MAX_NEW_TOKENS,
        "prompts": {"without": WITHOUT, "with": WITH},
        "questions": lab.each("answering", cases, partial(answer, *load_model("medium"))),
    }


def probe(lab: Lab) -> dict[str, Any]:
    model, tokenizer = load_model("small")
    prompt = in_chat_template(tokenizer, WITHOUT.format(question="Who may open an account?"))
    return {"probabilities": continue_text(model, tokenizer, prompt, 2).probabilities}


if __name__ == "__main__":
    Lab.main(measure, probe)
