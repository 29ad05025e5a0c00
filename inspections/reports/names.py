"""File names that every system can unpack, whatever the shop's codes are."""

import re
import unicodedata
from collections import Counter

LONGEST = 48  # Three such names and a dossier's own stay inside the 260 characters of Windows.
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # Reserved on Windows.


def safe_name(text: str) -> str:
    """Plain ASCII, since unzip tools disagree about all else. A file keeps its extension."""
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each)
    )
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", letters).lstrip(".-").rstrip(".") or "_"
    if len(name) > LONGEST:
        name = f"{name[: LONGEST - 17]}_{name[-16:]}"
    return f"_{name}" if DEVICE.match(name) else name


class Folder:
    """Hands out paths inside itself, no two of which differ only in letter case."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._times_asked: Counter[str] = Counter()

    def place(self, text: str) -> str:
        name = safe_name(text)
        self._times_asked[name.lower()] += 1
        if (count := self._times_asked[name.lower()]) > 1:
            # No safe name has a plus sign, so this one cannot be taken either.
            stem, dot, extension = name.rpartition(".")
            name = f"{stem}+{count}.{extension}" if dot else f"{name}+{count}"
        return f"{self.path}/{name}"
