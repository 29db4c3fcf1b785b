"""The reader's memory as bytes, so that a watch can resume after its first file has gone."""

import io
import pickle
from typing import Any

from capledger.events.rm_log.reader import RmLogReader

_PLAIN = {("builtins", "list"), ("collections", "defaultdict"), ("msgspec._utils", "rebuild")}


def frozen(reader: RmLogReader) -> bytes:
    return pickle.dumps(reader)


def thawed(state: bytes) -> RmLogReader | None:
    """None if it is damaged."""
    try:
        reader = _OwnClassesOnly(io.BytesIO(state)).load()
    except Exception:
        return None
    return reader if isinstance(reader, RmLogReader) else None


class _OwnClassesOnly(pickle.Unpickler):
    """A store may come from anyone, so it can name no code but our readers' data."""

    def find_class(self, module: str, name: str) -> Any:
        is_ours = module.startswith(("capledger.events.rm_log.", "capledger.events.vocabulary."))
        if (module, name) in _PLAIN:
            return super().find_class(module, name)
        found = super().find_class(module, name) if is_ours and "." not in name else None
        if not (isinstance(found, type) and found.__module__ == module):
            raise pickle.UnpicklingError(f"{module}.{name} is refused")
        return found
