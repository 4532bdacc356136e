"""Files in the workspace that can always be made again."""

import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

from atc_core.support.paths import home


class DiskCache:
    """Bytes under hexadecimal keys. A cache that cannot be read or written only costs time."""

    def __init__(self, kind: str, version: int = 1) -> None:
        """An entry that another `version` stored counts as missing."""
        self._version = version
        self.folder = home() / "cache" / kind

    def get(self, key: str) -> bytes | None:
        try:
            content = (self.folder / key).read_bytes()
        except OSError:
            return None
        # Native readers crash on a damaged file, so it must count as missing.
        return content[4:] if content[:4] == self._checksum(content[4:]) else None

    def put(self, key: str, value: bytes) -> None:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as draft:
                draft.write(self._checksum(value) + value)
            Path(draft.name).replace(self.folder / key)

    def keep_newest(self, count: int) -> None:
        with suppress(OSError):
            for path in sorted(self.folder.iterdir(), key=os.path.getmtime)[:-count]:
                path.unlink()

    def _checksum(self, value: bytes) -> bytes:
        return zlib.crc32(value, self._version - 1).to_bytes(4)
