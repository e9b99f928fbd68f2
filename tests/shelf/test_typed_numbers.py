"""The typed-number rule catches measurements, and does not cry wolf."""

import re
import shutil
from pathlib import Path

import jupyter_book
import pytest


def flagged(book, text, front=""):
    book.write("book/a.png", "")
    book.write("book/12.png", "")
    book.page(text, front=front)
    return [re.search(r"typed number: (.*) is neither", line)[1] for line in book.problems()]


@pytest.mark.parametrize(
    ("text", "numerals"),
    [
        ("It scored 0.85, or 85%, on 1,000 of them.", ["0.85", "85%", "1,000"]),
        ("Only 5% did, and 3 per cent did not.", ["5%", "3 per cent"]),
        ("It took 25ms and 12GB, 3.5x less.", ["25", "12", "3.5"]),
        ("A 384-dimensional vector of 2048 tokens at 1e-4.", ["384", "2048", "1e-4"]),
        ("From 12–15, or −0.5 (and .75).", ["12", "15", "0.5", ".75"]),
        ("It got **47** right; MMLU 47.2 too.", ["47", "47.2"]),
        ("In Chapter 12, 45% failed.", ["45%"]),
        ("| a |\n|---|\n| 31 |", ["31"]),
        ("![A bar at 0.31](a.png)", ["0.31"]),
        (":::{figure} 12.png\n:width: 300\n:alt: At 17\nA caption of 18\n:::", ["17", "18"]),
        (
            r"$p = 0.31$ and $e^{0.73} + 12x + 1{,}024 + 95\%$",
            ["0.31", "0.73", "12", "1,024", "95%"],
        ),
        (r"$$n = \text{about 40 items}$$", ["40"]),
        ("{claim}`by 12 points :: run.x > 0`", ["12"]),
        ("_46.9%_ and __about 12__, or 5\\%", ["46.9%", "12", "5%"]),
        ("In the last layer 0.83 of it; of these examples 250 failed.", ["0.83", "250"]),
        ("10 000 of them, 12.5pts, 45tok/s, HellaSwag 4.35", ["000", "12.5", "45", "4.35"]),
        ('If n<k it is 46.9 and k>2 <img src="12.png" alt="31 right">', ["46.9", "31"]),
        ("```{csv-table}\n3,400\n```", ["400"]),
        ("Llama 52.3, Qwen 0.47, Python 14.2 and torch 2.5 s.", ["52.3", "0.47", "14.2", "2.5"]),
        ("Ollama 12.3, CUDA 11.5 ms, Llama 3.1 and 46.9", ["12.3", "11.5", "46.9"]),
        ("It took 1920 ms in 2000 trials, for 1800 cats.", ["1920", "2000", "1800"]),
        ("The total was 1946, in a 2024-token window.", ["1946", "2024"]),
        ("In the last step 73 failed, and on line 12 of them did.", ["73", "12"]),
        ("[46.9% right](index.md), {doc}`73 wrong <index>`", ["46.9%", "73"]),
        ("## 45 of them failed", ["45"]),
        ("<div>\nit was 45\n</div>", ["45"]),
    ],
)
def test_measurements_are_caught(book, text, numerals):
    book.result("run", x=1)
    assert sorted(flagged(book, text)) == sorted(numerals)


@pytest.mark.parametrize(
    "text",
    [
        "FP16, SST-2, GPT-2, Q4_K_M, SmolLM2-1.7B-Instruct, Qwen2.5, nDCG@10, the 135M, the 1.7B.",
        "A 16-bit or 32-bit number, in 3D, in the 21st century, under CC BY-SA 4.0 or Apache 2.0.",
        "`x = 0.31` and ``a `12` b``\n\n    y = 45\n\n```python\nz = 45\n```",
        "[Table of 45](https://example.org/45) <https://example.org/12> https://example.org/0.31",
        "{numref}`Figure %s <fig-12>` {cite:p}`smith12` {doc}`11-intro` note[^12]\n\n[^12]: Yes.",
        "With torch 2.5, numpy 2.6, Llama 3.1, Ollama 0.24, CUDA 12.4, Ubuntu 22.04 and Node 26.",
        "See equation (12), Eq. (3.1), equations (12) and (13), and step 12 of the recipe.",
        "In 2017 researchers wrote the 2017 paper; Smith et al. 2020 shows it, from 1990 to 1995.",
        "It needs Python (≥ 3.9) or 3.6+, and JetPack 4.2.",
        "11. one\n12. two\n\n## 11.2 Results\n\n## 12. More",
        "In 1998, the 1950s and 2016–25, on 2024-03-15, 15 March or March 15, 2024 at 12:30.",
        "We ran 0, 3 or 10 of the 4 (Miller 2024; pp. 12–15).",
        "See Chapters 11 to 15, Figure 4.1, §3.2 and #123; use Python 3.11, v2.13 or 1.0.4.",
        r"$100 \times x_{12}^{23} + \frac12 + 10^{-6} + \log_2 n \hspace{12pt} \tag{12}$",
        "(target-12)=\n## Head\n\n% a note of 45\n\n<!-- 45 -->\n\n&#8212; <img width=300>",
        "::::{grid} 1 1 12 12\n:gutter: 12\n::::",
    ],
)
def test_names_labels_and_code_pass(book, text):
    assert flagged(book, text) == []


def test_a_page_declares_its_constants_once(book):
    front = "---\nshelf:\n  constants: [95%, 1.96, Phi 3.5]\n---\n"
    assert flagged(book, r"A 95% interval, $1.96$, $95\%$, Phi 3.5, 95 and 3.5.", front) == [
        "3.5",
        "95",
    ]


def test_a_migrating_book_can_switch_it_off(book):
    book.write("book/_config.yml", "shelf: {typed_numbers: false}")
    assert flagged(book, "It scored 0.85.") == []


def test_jupyter_books_own_template_raises_no_alarm(book):
    template = Path(jupyter_book.__file__).parent / "book_template"
    shutil.copytree(template, book.root / "book", dirs_exist_ok=True)
    assert book.problems(ignoring=("stale",)) == []
