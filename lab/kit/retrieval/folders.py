"""The Markdown and text files under a folder, read as documents."""

import os
from collections.abc import Iterator
from pathlib import Path

from lab.kit.retrieval.documents import MARKDOWN_SUFFIXES, Document, parse

SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt")
MAX_BYTES = 20_000_000
_ADVICE = "save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"


class UnreadableError(ValueError):
    """A file that cannot be searched. The message names the file and the cause."""


def read_folder(folder: Path, encoding: str = "utf-8-sig") -> tuple[list[Document], list[str]]:
    """The documents, and a message for each file that could not be read. One file will do too."""
    documents: list[Document] = []
    problems: list[str] = []
    for path in _walk(folder, problems) if folder.is_dir() else [folder]:
        try:
            documents.append(parse(str(path), _read(path, encoding)))
        except UnreadableError as error:
            problems.append(str(error))
    return documents, problems


def _walk(folder: Path, problems: list[str]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        problems.append(f"{error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=report):
        # Hidden folders such as .git and .venv hold other people's text.
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                yield Path(parent, name)


def _read(path: Path, encoding: str) -> str:
    if not path.name.lower().endswith(SUFFIXES):
        raise UnreadableError(f"{path}: only {', '.join(SUFFIXES)} files can be searched")
    try:
        if not path.is_file():
            raise UnreadableError(f"{path}: not an ordinary file, or a link to one that has gone")
        if path.stat().st_size > MAX_BYTES:
            raise UnreadableError(f"{path}: larger than {MAX_BYTES // 10**6} MB; split it")
        text = path.read_text(encoding=encoding)
    except OSError as error:
        raise UnreadableError(f"{path}: {error.strerror}") from None
    except UnicodeError as error:
        place = str(path)
        if isinstance(error, UnicodeDecodeError):
            place += f":{len(error.object[: error.start + 1].splitlines())}"
        raise UnreadableError(f"{place}: not {encoding.removesuffix('-sig')}; {_ADVICE}") from None
    if "\0" in text:
        raise UnreadableError(f"{path}: holds zero bytes, which text does not; {_ADVICE}")
    return text
