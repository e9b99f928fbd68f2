"""GitHub's site policies: real rules, in Markdown, that anyone can read and check."""

from pathlib import Path, PurePosixPath

from lab.kit.data import DataSet, download, local_copy
from lab.kit.retrieval.documents import Document, parse

REVISION = "12992597c5d9d8cfc006693c54b9609d9993bc99"
FILES = f"https://raw.githubusercontent.com/github/site-policy/{REVISION}/Policies"
POLICIES = DataSet(
    name="GitHub site policies",
    source=f"https://github.com/github/site-policy/tree/{REVISION}/Policies",
    licence="CC0 1.0",
    credit="GitHub, Inc.",
)


def load(manifest: Path) -> list[Document]:
    """The policies whose paths the manifest lists, one a line, each named by its file."""
    paths = manifest.read_text(encoding="utf-8").split()
    sources = {path: _file(path).read_text(encoding="utf-8") for path in paths}
    POLICIES.note("subset", list(sources.items()))
    return [parse(PurePosixPath(path).name, source) for path, source in sources.items()]


def _file(path: str) -> Path:
    return local_copy(f"policies/github_site_policy/{path}") or download(f"{FILES}/{path}")
