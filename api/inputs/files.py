"""Files, plain or compressed, and what kind of input each of them is."""

import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO, TypeAlias

from xopen import xopen

from capledger.events import InputError
from capledger.events.patterns import compiled
from capledger.events.timestamps import TIMESTAMP, instant
from capledger.inputs.kinds import Kind, kind_of

PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[float], None]  # Told what fraction of the input has been read.

_HEAD_BYTES = 2**18
_POSTGRES = "postgresql://", "postgres://"


class _Decompressed(io.BufferedIOBase):
    """Reports progress, and turns each decompressor's own errors into ours."""

    def __init__(self, source: "File", raw: IO[bytes], on_read: Callable[[int], None]) -> None:
        self._name, self._raw, self._on_read = source.name, raw, on_read
        self._stream = xopen(raw, "rb", threads=0)

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return self._take(self._stream.read, size)

    def readline(self, size: int | None = -1) -> bytes:
        return self._take(self._stream.readline, size)

    def _take(self, read: Callable[[int], bytes], size: int | None) -> bytes:
        try:
            data = read(-1 if size is None else size)
        except Exception as error:
            raise InputError(f"damaged or cut off: {error}", self._name) from None
        self._on_read(self._raw.tell())
        return data

    read1 = read

    def skip_to_last(self, size: int) -> None:
        self._raw.seek(max(self._raw.seek(0, os.SEEK_END) - size, 0))


@dataclass
class File:
    name: str
    path: Path
    url: str | None = None  # Of a store on PostgreSQL. Its name has no password.

    @classmethod
    def at(cls, given: PathLike, cleanup: ExitStack) -> "File":
        """What can be read only once, such as standard input, is copied aside."""
        name = os.fspath(given)
        if name != "-" and Path(name).is_file():
            return cls(name, Path(name))
        if is_postgres(name):
            return cls(without_password(name), Path(), name)
        if "://" in name:
            raise InputError("a URL is read only of a store; `collect` saves an RM's replies")
        copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "input"
        with (
            reporting_errors(name),
            nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as source,
            copy.open("wb") as out,
        ):
            shutil.copyfileobj(source, out)
        return cls("stdin" if name == "-" else name, copy)

    @contextmanager
    def binary(self, on_read: Callable[[int], None] = lambda at: None) -> Iterator[_Decompressed]:
        with reporting_errors(self.name):
            raw = self.path.open("rb")
        with raw:
            yield _Decompressed(self, raw, on_read)

    @contextmanager
    def text(self, on_read: Callable[[int], None] = lambda at: None) -> Iterator[io.TextIOWrapper]:
        with self.binary(on_read) as stream:
            yield io.TextIOWrapper(stream, "utf-8-sig", errors="replace", newline="\n")  # type: ignore[arg-type]

    def whole(self, most: int) -> str:
        with self.text() as text:
            text.reconfigure(newline=None)
            if len(content := text.read(most + 1)) > most:
                raise InputError(
                    f"a file of this kind may have at most {most // 2**20} MB", self.name
                )
        return content

    @cached_property
    def head(self) -> str:
        with self.text() as text:
            return text.read(_HEAD_BYTES)

    @cached_property
    def kind(self) -> Kind:
        return "store" if self.url else kind_of(self.head)

    @property
    def identity(self) -> object:
        return self.url or self.path.resolve()

    @cached_property
    def ends(self) -> datetime | None:
        with self.binary() as stream:
            if not self.is_compressed:
                stream.skip_to_last(_HEAD_BYTES)
            tail = b""
            while block := stream.read(2**22):
                tail = (tail + block)[-_HEAD_BYTES:]
        times = re.findall(rf"(?m)^.{{0,120}}?({TIMESTAMP})", tail.decode(errors="replace"))
        return instant(times[-1]) if times else None

    @cached_property
    def is_compressed(self) -> bool:
        with self.binary() as stream, self.path.open("rb") as raw:
            return stream.read(4) != raw.read(4)

    @cached_property
    def begins(self) -> datetime | None:
        first = re.search(TIMESTAMP, self.head)
        return instant(first[0]) if first else None

    def count(self, pattern: bytes) -> int:
        """An upper bound, since a match near the end of a block may count twice."""
        found, matches = 0, compiled(pattern).findall
        with self.binary() as stream:
            tail = b""
            while block := stream.read(2**18):
                found += len(matches(tail + block))
                tail = block[-64:]
        return found


@contextmanager
def reporting_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError((error.strerror or str(error)).lower(), name) from None


def is_postgres(name: str) -> bool:
    return name.startswith(_POSTGRES)


def names_a_store(name: str) -> bool:
    is_file = "://" not in name and name.lower().endswith((".db", ".sqlite", ".sqlite3"))
    return is_file or is_postgres(name)


def without_password(url: str) -> str:
    return re.sub(r"(?<=://)([^:/@]*):[^/]*@", r"\1@", url).partition("?")[0]


def expect_empty(folder: Path) -> None:
    with reporting_errors(str(folder)):
        if folder.exists() and any(folder.iterdir()):
            raise InputError("give an empty folder, so that nothing is overwritten", str(folder))


@contextmanager
def writing(out: PathLike) -> Iterator[IO[bytes]]:
    """Compresses as the name says. The file appears whole or not at all."""
    path = Path(out)
    with (
        reporting_errors(str(path)),
        tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as aside,
    ):
        draft = Path(aside) / path.name
        with xopen(draft, "wb", threads=0) as stream:
            yield stream
        draft.replace(path)
