"""Which edits to a project's code make a record of it stale, and which do not."""

import ast
import random
import re
from textwrap import dedent

import pytest

from shelf.store.code.cells import cell_digests
from shelf.store.code.module import MAIN
from shelf.store.code.reach import Reach, changed_definitions
from shelf.store.code.sources import Sources
from shelf.store.digests import SYNTAX_FIELDS, digest_bytes, digest_file, fingerprint

FILES = {
    "lab/part/run.py": """\
        "The question."
        import math
        import lab.kit.dotted
        from lab.kit import tools
        from lab.kit.stars import *
        from lab.kit.shapes import Box as Crate, Unused
        from .beside import NEAR
        from lab.other import SHARED

        PRECISION = {"a": 0.1}
        VARIES = ["b"]

        def measure(lab, spare=1):
            from lab.kit.late import late
            total = sum([tools.double(SHARED), late(), starred(), lab_.area(), NEAR, spare])
            return {"a": total + math.pi, "b": VARIES, "c": dotted()}

        lab_ = Crate(2)

        def dotted():
            return lab.kit.dotted.VALUE

        def spare():
            return "a parameter hides this"

        if __name__ == "__main__":
            Lab.main(measure)
        """,
    "lab/part/beside.py": "NEAR = 10\nFAR = 11\n",
    "lab/other.py": 'SHARED = 20\ndef main(): return 21\nif __name__ == "__main__": main()\n',
    "lab/kit/__init__.py": "",
    "lab/kit/tools.py": """\
        import re
        from lab.kit.table import TABLE
        PATTERN = re.compile("unused")
        FACTOR = 30
        def double(x):
            "Twice."
            return x * FACTOR + TABLE["k"]  # why
        def triple(x):
            return x * 31
        """,
    "lab/kit/table.py": """\
        TABLE = {"k": 40}
        BEFORE = TABLE["k"]
        TABLE["k"] += 41
        def register(f):
            TABLE[f.__name__] = f
        @register
        def plugin():
            return 42, BEFORE
        """,
    "lab/kit/late.py": "def late():\n    return 50\n",
    "lab/kit/stars.py": "def starred():\n    return 60\ndef unstarred():\n    return 61\n",
    "lab/kit/dotted.py": "VALUE = 70\nOTHER = 71\n",
    "lab/kit/shapes.py": """\
        class Box:
            def __init__(self, side):
                self.side = side + 80
            def area(self):
                return self.side * 81
            def volume(self):
                return 82
        class Unused:
            size = 83
        """,
    "lab/kit/quiet.py": "def helper():\n    return 90\n",
    "lab/kit/loud.py": "import random\nrandom.seed(91)\n",
}
RUN, TOOLS, TABLE = "lab/part/run.py", "lab/kit/tools.py", "lab/kit/table.py"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def record_of(root, script):
    reach = Reach(Sources(root))
    reach.add(reach.sources.get(script), MAIN)
    return reach.record()


def changes(root, name, old, new, files=FILES):
    files = {label: dedent(text) for label, text in files.items()}
    write(root, files)
    record = record_of(root, RUN)
    assert old in files.get(name, "")
    write(root, {name: files.get(name, "").replace(old, new, 1)})
    return changed_definitions(Sources(root), record)


@pytest.mark.parametrize(
    ("name", "old", "new", "definition"),
    [
        (TOOLS, "30", "3", "FACTOR"),
        (TOOLS, "x * FACTOR", "x / FACTOR", "double"),
        (TOOLS, "FACTOR = 30", "FACTOR = 30\nFACTOR = 3", "<top level>"),
        (TOOLS, "import re", "import re, lab.kit.loud", "<top level>"),
        (TOOLS, "import re", "import re, some_patch", "<top level>"),
        (TOOLS, "import re", "import re\n_ = re.purge()", "<top level>"),
        (TOOLS, "import re", "# /// script\n# dependencies = []\n# ///\nimport re", "<top level>"),
        (TOOLS, "def double", "def renamed", "double"),
        (TABLE, "41", "4", "<top level>"),
        (TABLE, "42", "4", "<top level>"),
        (
            TABLE,
            'BEFORE = TABLE["k"]\nTABLE["k"] += 41',
            'TABLE["k"] += 41\nBEFORE = TABLE["k"]',
            "BEFORE",
        ),
        ("lab/kit/late.py", "50", "5", "late"),
        ("lab/kit/stars.py", "60", "6", "starred"),
        ("lab/kit/stars.py", "unstarred", "sum", "sum"),
        ("lab/kit/dotted.py", "70", "7", "VALUE"),
        ("lab/kit/shapes.py", "80", "8", "Box"),
        ("lab/kit/shapes.py", "81", "8", "Box.area"),
        ("lab/kit/shapes.py", "volume", "__bool__", "Box"),
        ("lab/part/beside.py", "10", "1", "NEAR"),
        ("lab/part/__init__.py", "", "print()", "<top level>"),
        ("lab/other.py", "20", "2", "SHARED"),
        (RUN, '["b"]', '["c"]', "VARIES"),
        (RUN, "import math", "import cmath as math", "math"),
        (RUN, "def spare", "def sum", "sum"),
        (RUN, "Box as Crate", "Unused as Crate", "Crate"),
    ],
)
def test_a_change_that_can_be_reached_is_seen(tmp_path, name, old, new, definition):
    assert (name, definition) in changes(tmp_path, name, old, new)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (TOOLS, "# why", "# because"),
        (TOOLS, '"Twice."', '"Two times."'),
        (TOOLS, 'x * FACTOR + TABLE["k"]', "(\n(x * FACTOR)\n + TABLE['k']\n)"),
        (TOOLS, "31", "3"),
        (TOOLS, '"unused"', '"other"'),
        (TOOLS, "import re", "import re, json\nimport numpy as np\ndef new(): return np.pi, json"),
        (TOOLS, "import re", "import re\nfrom lab.kit.quiet import helper\ndef new(): helper()"),
        (TOOLS, "import re", "import re\ndef new():\n    import lab.kit.loud"),
        ("lab/kit/stars.py", "61", "6"),
        ("lab/kit/dotted.py", "71", "7"),
        ("lab/kit/shapes.py", "82", "8"),
        ("lab/kit/shapes.py", "83", "8"),
        ("lab/part/beside.py", "11", "1"),
        ("lab/part/__init__.py", "", '"A chapter."'),
        ("lab/other.py", "21", "2"),
        ("lab/kit/loud.py", "91", "9"),
        (RUN, "0.1", "0.2"),
        (RUN, "The question.", "Another."),
        (RUN, "a parameter hides this", "so it is unused"),
        (RUN, ", Unused", ""),
    ],
)
def test_a_change_that_cannot_be_reached_is_no_alarm(tmp_path, name, old, new):
    assert changes(tmp_path, name, old, new) == []


@pytest.mark.parametrize(
    ("use", "name", "old"),
    [
        ("getattr(tools, lab.name)", TOOLS, "31"),
        ("vars(tools)", TOOLS, "31"),
        ("globals()[lab.name]", RUN, "a parameter"),
        ("getattr(lab_, lab.name)", "lab/kit/shapes.py", "82"),
        ("getattr(lab_, 'volume')", "lab/kit/shapes.py", "82"),
        ("import_module('lab.kit.quiet')", "lab/kit/quiet.py", "90"),
        ("tools.double.__doc__", TOOLS, "Twice"),
    ],
)
def test_code_that_looks_things_up_by_name_reaches_them(tmp_path, use, name, old):
    files = FILES | {RUN: FILES[RUN].replace("math.pi", use)}
    assert changes(tmp_path, name, old, "1", files)


@pytest.mark.parametrize("seed", range(20))
def test_in_a_random_project_a_change_is_seen_just_when_it_moves_the_answer(tmp_path, seed):
    """Each function adds a number of its own to those it calls, so the reference is plain."""
    draw = random.Random(seed)
    home = [draw.randrange(4) for _ in range(12)]
    calls = [draw.sample(range(n + 1, 12), min(draw.randrange(3), 11 - n)) for n in range(12)]
    files = {f"lab/m{k}.py": "" for k in range(4)}
    for n, called in enumerate(calls):
        lines, terms = [], [f"1{n:03}"]
        for other in called:
            module = f"lab.m{home[other]}"
            line, term = draw.choice(
                [
                    (f"from {module} import f{other} as g{other}", f"g{other}()"),
                    (f"import {module}", f"{module}.f{other}()"),
                    (f"import {module} as a{other}", f"a{other}.f{other}()"),
                    (f"from . import m{home[other]}", f"m{home[other]}.f{other}()"),
                ]
            )
            lines.append(line)
            terms.append(term)
        inside = draw.random() < 0.5
        body = [*lines * inside, f"return {' + '.join(terms)}"]
        text = "\n".join([*lines * (not inside), f"def f{n}():", *(f"    {x}" for x in body), ""])
        files[f"lab/m{home[n]}.py"] += text
    files[RUN] = f'from lab.m{home[0]} import f0\nif __name__ == "__main__":\n    f0()\n'
    reached = [0]
    for n in reached:
        reached += calls[n]
    for n in range(12):
        found = changes(tmp_path, f"lab/m{home[n]}.py", f"1{n:03}", "7", files)
        assert found == [(f"lab/m{home[n]}.py", f"f{n}")] * (n in reached)


SCRIPT = 'def f(x):\n    """Doc."""\n    return f"{x!r:>{x}} a" + \'b\', [1.0, None]\n'


def digest(source):
    return fingerprint(ast.parse(source).body)


def test_the_fingerprint_is_a_fixed_function_of_what_code_does():
    # Stored results depend on this value: it must be the same on every Python and in every release.
    assert digest(SCRIPT) == "071ec53e454e4ada"
    relaid = 'def f(\r\n  x,\r\n):  # why\r\n  return (f\'{x!r:>{x}}\' " a" + "b", [1., None,])\r\n'
    assert digest(relaid) == digest(SCRIPT)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1.0", "1"),
        ("!r", "!s"),
        ("None", "0"),
        ("'b'", "''"),
        (" + ", " * "),
        ("import", "lazy import"),
    ],
)
def test_the_fingerprint_sees_any_change_of_behaviour(old, new):
    source = f"import os\n{SCRIPT}"
    assert digest(source.replace(old, new)) != digest(source)


@pytest.mark.parametrize("default", [0, None, "plain", True])
def test_a_field_that_a_later_python_adds_changes_no_fingerprint(default):
    tree = ast.parse(SCRIPT)
    for node in ast.walk(tree):
        node._fields, node.novelty = (*node._fields, "novelty"), default
    assert fingerprint(tree.body) == digest(SCRIPT)


def test_every_field_of_this_python_is_counted_or_known_to_mean_nothing():
    """When this fails, count the new field unless it has its default, as `is_lazy` is."""
    fields = {field for kind in vars(ast).values() for field in getattr(kind, "_fields", ())}
    layout = {"ctx", "kind", "type_comment", "type_ignores", "lineno", "tag"}
    assert fields - layout == SYNTAX_FIELDS


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("# why", "# because", True),
        ("return 2", "return 3", True),
        ("f() + 4", "(f()+4)", True),
        ("return 1", "return 3", False),
        ("f() + 4", "f() + 4;", False),
        ("f() + 4", "f() + 4\ndef late(): pass", False),
        ('"shown"', '"other"', False),
        ("%time h()", "%time f()", False),
        ("return 5", "return 6", False),
    ],
)
def test_a_cell_counts_for_what_it_does(old, new, is_same):
    cells = (
        'def f(): return 1\ndef g(): return 2\ndef h(): return 5|f() + 4  # why|"shown"|%time h()'
    )
    before, after = (cell_digests(re.split(r"\|", x)) for x in (cells, cells.replace(old, new)))
    assert (before == after) is is_same


@pytest.mark.parametrize("before", range(2**20 - 3, 2**20 + 1))
def test_a_file_has_one_digest_wherever_its_line_ends_fall(tmp_path, before):
    (tmp_path / "file").write_bytes(b"a" * before + b"\r\r\nb")
    assert digest_file(tmp_path / "file") == digest_bytes(b"a" * before + b"\r\r\nb")
