"""Question banks as students save them, and what is said when one cannot be read."""

import csv
import datetime
import io
import json

import openpyxl
import pytest

from lab.kit import banks
from lab.kit.banks import BankError, read_bank
from lab.kit.exams import tables
from lab.kit.questions import Question

HEADER = ["question", "A", "B", "C", "answer", "topic"]
ROWS = [
    ["P(heads), to two places?", "0.50", "None", "NA", "A", "chance"],
    ['Is µ; "the mean"\nknown?', "Yes", "No", "", "B", "centre"],
]
BANK = [
    Question("q1", "P(heads), to two places?", ("0.50", "None", "NA"), 0, "chance"),
    Question("q2", 'Is µ; "the mean"\nknown?', ("Yes", "No"), 1, "centre"),
]


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, name="bank.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return read_bank(tmp_path / name)

    return save_and_read


@pytest.fixture
def read_workbook(tmp_path):
    def save_and_read(rows, edit=lambda sheet: None):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        edit(workbook.active)
        workbook.save(tmp_path / "bank.xlsx")
        return read_bank(tmp_path / "bank.xlsx")

    return save_and_read


SAVED = {
    "plain": table([HEADER, *ROWS]),
    "semicolons": table([HEADER, *ROWS], ";"),
    "tabs": table([HEADER, *ROWS], "\t"),
    "byte-order mark": "\ufeff" + table([HEADER, *ROWS]),
    "Windows line ends": table([HEADER, *ROWS]).replace("\n", "\r\n"),
    "title": table([["My bank, week 3"], [], HEADER, *ROWS], ";"),
    "blank rows": table([HEADER, [], ROWS[0], [""] * 6, ROWS[1], [" "]]),
    "header in other words": table(
        [[" QUESTION", "Option a", "b", "Choice_C", "Correct Answer", "Subject"], *ROWS]
    ),
    "columns reversed": table([row[::-1] for row in [HEADER, *ROWS]]),
    "other columns": table([["", *HEADER, "notes"], *(["", *row, "check"] for row in ROWS)]),
    "header repeated": table([HEADER, ROWS[0], HEADER, ROWS[1]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_same_bank_however_it_was_saved(form, read):
    assert read(SAVED[form]) == BANK


@pytest.mark.parametrize("answer", ["B", "b", " b ", "B.", "B)", "(b)", "Option B", "No", "no"])
def test_ways_to_give_the_answer(answer, read):
    assert read(f"question,A,B,answer\nFair?,Yes,No,{answer}")[0].answer == 1


def test_options_that_differ_only_in_case_are_different(read):
    assert read("question,A,B,C,answer\nGenotype?,AA,Aa,aa,aa")[0].answer == 2


def test_brackets_settle_a_letter_that_is_also_an_option(read):
    assert read("question,A,B,answer\nBlood type?,O,A,(A)")[0].answer == 0


def test_a_topic_keeps_its_first_spelling(read):
    bank = read("question,A,B,answer,topic\nOne?,1,2,A,Chance\nTwo?,1,2,B,chance.")
    assert [question.topic for question in bank] == ["Chance", "Chance"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Why?,x,y,z,", "the answer is missing"),
        ("Why?,x,y,z", "the answer is missing"),
        ("Why?,x,y,x,A", "options A and C are both 'x'"),
        ("Why?,x,y,z,A or B", "neither one letter from A to C"),
        ("Why?,x,y,,C", "neither one letter from A to B"),
        ("Why?,x,y,z,2", "neither one letter"),
        ("Type?,O,A,B,A", "ambiguous: it could mean option A or B"),
        ("Why?,x,,z,A", "option B is empty"),
        ("Why?,x,,,A", "at least two options"),
        (",x,y,z,A", "the question is empty"),
        ("Why, then?,x,y,z,A", "more cells than the 5 columns"),
    ],
)
def test_a_bad_row_is_named(row, cause, read):
    with pytest.raises(BankError, match=f"bank.csv, row 5: .*{cause}"):
        read(f"Title\nquestion,A,B,C,answer\nFine?,x,y,z,A\n\n{row}\n")


def test_every_bad_row_is_listed_and_a_line_is_given_where_it_differs(read):
    with pytest.raises(BankError, match=r"row 2: .*missing.\n.*row 3 \(line 4\): .*both 'x'"):
        read('question,A,B,answer\n"Two\nlines?",x,y,\nWhy?,x,x,A\n')


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no questions"),
        ("question,A,B,answer\n", "no questions"),
        ("name,age\nAda,36\n", "no header"),
        ("question,A,B\nWhy?,x,y\n", "row 1: the header has no column named answer"),
        ("question,A,B,D,answer\n", "no column named C"),
        ("question,A,B,b,answer\n", "two columns of the header stand for B"),
        ('question,A,B,answer\n"Why?,x,y,A\nHow?,x,y,A\n', "line 2: a quotation mark is unclosed"),
        ("id,question,A,B,answer\n7,Why?,x,y,A\n7,How?,x,y,A", "row 3: the id '7' .* row 2"),
    ],
)
def test_a_bad_file_is_explained(text, cause, read):
    with pytest.raises(BankError, match=cause):
        read(text)


def test_files_that_are_not_banks(read, tmp_path):
    with pytest.raises(BankError, match="No such file"):
        read_bank(tmp_path / "absent.csv")
    with pytest.raises(BankError, match="a bank is a .csv"):
        read("", "bank.numbers")
    with pytest.raises(BankError, match="not an xlsx workbook"):
        read(SAVED["plain"], "bank.xlsx")


def test_another_encoding_must_be_named(tmp_path):
    path = tmp_path / "bank.csv"
    path.write_bytes(SAVED["plain"].encode("cp1252"))
    with pytest.raises(BankError, match="line 3: this is not utf-8"):
        read_bank(path)
    assert read_bank(path, "cp1252") == BANK


@pytest.mark.parametrize(
    ("module", "limit"), [(banks, "MAX_QUESTIONS"), (tables, "MAX_BYTES"), (tables, "MAX_CELLS")]
)
def test_limits_of_size(module, limit, read_workbook, monkeypatch):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(BankError, match=r"(at most|the limit is) 1\b"):
        read_workbook([HEADER, *ROWS])


def test_a_workbook_with_a_title_and_a_sheet_of_notes(read_workbook):
    def add_notes(sheet):
        sheet.parent.create_sheet("Notes", 0).append(["Due on Friday"])

    assert read_workbook([["My bank"], [], HEADER, *ROWS], add_notes) == BANK


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.5, "0.00", "0.50"),
        (0.125, "0.00", "0.13"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (100.0, "General", "100"),
        (0.95, "0%", "95%"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (7, "000", "007"),
        (True, "General", "TRUE"),
    ],
)
def test_a_workbook_number_is_read_as_it_is_shown(value, number_format, shown, read_workbook):
    def set_format(sheet):
        sheet["B2"].number_format = number_format

    [question] = read_workbook([HEADER, ["Which?", value, "y", None, "A"]], set_format)
    assert question.options == (shown, "y")


@pytest.mark.parametrize(
    ("value", "cause"),
    [(datetime.date(2026, 1, 2), "a date"), ("=1/2", "a formula"), ("#DIV/0!", "the error")],
)
def test_a_workbook_cell_with_no_sure_text_is_named(value, cause, read_workbook):
    with pytest.raises(BankError, match=f"row 2: cell D2 .*{cause}"):
        read_workbook([HEADER, ["Which?", "x", "y", value, "A"]])


def test_a_merged_topic_belongs_to_every_row(read_workbook):
    bank = read_workbook([HEADER, *ROWS], lambda sheet: sheet.merge_cells("F2:F3"))
    assert [question.topic for question in bank] == ["chance", "chance"]


def test_two_sheets_of_questions_are_not_guessed_between(read_workbook):
    with pytest.raises(BankError, match="each hold a bank"):
        read_workbook([HEADER, *ROWS], lambda sheet: sheet.parent.copy_worksheet(sheet))


def test_mmlu_layouts_whose_key_is_never_an_options_text(read):
    expected = [Question("q1", "Blood type?", ("O", "A", "B", "AB"), 1, "anatomy")]
    record = {"question": "Blood type?", "choices": ["O", "A", "B", "AB"], "answer": 1}
    assert read("Blood type?,O,A,B,AB,B\n", "anatomy_test.csv") == expected
    assert read("My bank\n\nBlood type?;O;A;B;AB;b;\n", "anatomy_test.csv") == expected
    assert read(json.dumps(record | {"subject": "anatomy"}), "bank.jsonl") == expected


def test_arc_layouts_with_numbered_options(read):
    choices = [{"text": "ice", "label": "1"}, {"text": "steam", "label": "2"}]
    original = {"id": "TIMSS_4", "question": {"stem": "Gas?", "choices": choices}, "answerKey": "2"}
    hub = original | {
        "question": "Gas?",
        "choices": {"text": ["ice", "steam"], "label": ["1", "2"]},
    }
    expected = [Question("TIMSS_4", "Gas?", ("ice", "steam"), 1, "TIMSS")]
    assert read(json.dumps(original), "bank.jsonl") == expected
    assert read(json.dumps(hub), "bank.jsonl") == expected
    with pytest.raises(BankError, match="line 1: the answer 'B' must be"):
        read(json.dumps(original | {"answerKey": "B"}), "bank.jsonl")


@pytest.mark.parametrize(
    ("line", "cause"), [("{", "not JSON"), ("{}", "'question' is missing"), ("3", "neither ARC's")]
)
def test_a_bad_json_line_is_named(line, cause, read):
    with pytest.raises(BankError, match=f"line 2: .*{cause}"):
        read(f"\n{line}\n", "bank.jsonl")
