"""What every data loader shares: a local folder or a download, and a note of what was read."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pooch

from shelf import DownloadFailed, Unavailable
from shelf.recording.plain import plain
from shelf.recording.provenance import note
from shelf.store.digests import digest_values


@dataclass(frozen=True)
class DataSet:
    name: str
    source: str
    licence: str
    credit: str

    def note(self, split: str, records: Sequence[Any]) -> None:
        """Record what a lab read. The digest is of the records, so both routes agree on it."""
        read = {"split": split, "size": len(records), "digest": digest_values(plain(records))}
        note("data", f"{self.name}/{split}", asdict(self) | read)


def local_copy(relative: str) -> Path | None:
    """A file or folder under `LAB_DATA`, or None if that is unset and the loader must download."""
    folder = os.getenv("LAB_DATA")
    if not folder:
        return None
    path = Path(folder) / relative
    if not path.exists():
        raise Unavailable(f"LAB_DATA has no {relative}; add it, or unset LAB_DATA to download it")
    return path


def download(url: str, sha256: str | None = None) -> Path:
    """A cached download. Give a checksum unless the address itself pins a revision."""
    pooch.get_logger().setLevel("WARNING")
    cache = pooch.os_cache("language-models-measured")
    try:
        return Path(pooch.retrieve(url, known_hash=sha256, path=cache))
    except OSError as error:
        advice = "check the network, or name a local copy in LAB_DATA"
        raise DownloadFailed(f"cannot download {url} ({type(error).__name__}); {advice}") from None
    except ValueError:
        raise DownloadFailed(f"{url} no longer has the pinned checksum") from None
