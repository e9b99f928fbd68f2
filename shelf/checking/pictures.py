"""The missing verdict on pictures, and on outputs that a cell glues."""

import glob
import posixpath
import re

from shelf.checking.report import Report
from shelf.errors import Verdict
from shelf.pages.model import Kind, Mention, Page
from shelf.store.outputs import read_outputs

# Other sites, and the folder that only a built site has.
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]+:|//|(\.\./)*_images/")
_GLUE_CALL = re.compile(r"""\bglue\(\s*(?:name\s*=\s*)?(?:(["'])(.*?)\1\s*,)?""")


def check_pictures(report: Report) -> None:
    for page in report.pages.values():
        for mention in page.mentions:
            if mention.kind is Kind.FIGURE and not _exists(report, page, mention.text):
                fix = "mend its path, or run `shelf draw` if a lab draws it"
                report.add(mention, Verdict.MISSING, f"there is no picture {mention.text}; {fix}")
            elif mention.kind is Kind.GLUED and not _is_glued(report, page, mention):
                cause = (
                    f"no cell of {mention.option or 'this page'} glues {mention.text!r}; mend the "
                    "key, or show a lab's value with {glue:text} and its figure with {figure}"
                )
                report.add(mention, Verdict.MISSING, cause)


def _exists(report: Report, page: Page, name: str) -> bool:
    if _ELSEWHERE.match(name):
        return True
    folder = report.results.project.book if name.startswith("/") else page.path.parent
    path = folder / name.lstrip("/")
    # Sphinx reads `plot.*` as whichever format suits the builder.
    return (
        any(path.parent.glob(f"{glob.escape(path.stem)}.*"))
        if path.suffix == ".*"
        else path.is_file()
    )


def _is_glued(report: Report, page: Page, mention: Mention) -> bool:
    source: Page | None = page
    if mention.option:
        name = posixpath.normpath(posixpath.join("/", posixpath.dirname(page.name), mention.option))
        source = report.pages.get(re.sub(r"\.(md|ipynb)$", "", name.lstrip("/")))
    if source is None:
        return False
    if not source.cells:
        # A notebook runs only in the build, so a key that its code works out may be any key.
        calls = _GLUE_CALL.findall("\n".join(source.notebook_code))
        return any(key == mention.text or not quote for quote, key in calls)
    recorded = read_outputs(report.results.project, source.path)
    outputs = (output for cell in recorded[1] for output in cell) if recorded else ()
    names = {each.get("metadata", {}).get("scrapbook", {}).get("name") for each in outputs}
    return recorded is None or mention.text in names
