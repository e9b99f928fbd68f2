"""From a role to a model's files. Imports no torch."""

from pathlib import Path
from typing import Any

import huggingface_hub
from tqdm import tqdm

from shelf import DownloadFailed
from shelf.recording.lab import use_model
from shelf.recording.provenance import note, notes
from shelf.store.project import Project
from shelf.store.roster import Roster

PROJECT = Project(Path(__file__).resolve().parents[2])
SIZES = ("small", "medium", "large")
_QUIET_SECONDS = 2
_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.jinja"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*"]


class _BarIfSlow(tqdm):
    """A real download shows its progress, and a look at the cache shows nothing."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.pop("name", None)
        super().__init__(*arguments, **options | {"delay": _QUIET_SECONDS})

    def refresh(self, *arguments: Any, **options: Any) -> None:
        if not self.disable and self.format_dict["elapsed"] > _QUIET_SECONDS:
            super().refresh(*arguments, **options)


def roster_entry(role: str) -> dict[str, Any]:
    """A role's name, id, revision and prefixes. A repository id or a folder stands for itself."""
    if "/" in role or (role not in Roster(PROJECT).roles and Path(role).is_dir()):
        return {"name": Path(role).name, "id": role}
    return use_model(PROJECT, role)


def model_folder(role: str, *, weights: bool = True) -> Path:
    """The model's files, downloaded at the pinned revision on first use."""
    entry = roster_entry(role)
    folder = PROJECT.root / entry["id"] if role != entry["id"] else Path(role)
    if not folder.is_dir():
        folder = _download(role, entry, _DESCRIPTIONS + ["*.safetensors"] * weights)
    if weights and role != entry["id"]:
        size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
        note("models", role, notes["models"][role] | {"bytes": size})
    return folder


def _download(role: str, entry: dict[str, Any], patterns: list[str]) -> Path:
    huggingface_hub.logging.set_verbosity_error()
    try:
        return Path(
            huggingface_hub.snapshot_download(
                entry["id"],
                revision=entry.get("revision"),
                allow_patterns=patterns,
                ignore_patterns=_OTHER_RUNTIMES,
                tqdm_class=_BarIfSlow,
            )
        )
    except Exception as error:  # The hub client has no one base class for its failures.
        roster = Roster(PROJECT)
        place = f"{roster.label}:{roster.line(role)}: " if role in roster.roles else ""
        raise DownloadFailed(
            f"{place}cannot download {entry['id']} at revision {entry.get('revision', 'main')} "
            f"({type(error).__name__}); check the id, the revision and the network"
        ) from None
