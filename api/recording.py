"""record: scenarios played on Hadoop's own ResourceManager."""

import json
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from msgspec import Struct

from capledger.collecting import collect
from capledger.core.scenario import Fields
from capledger.events import InputError
from capledger.hadoop import Build, RealRm
from capledger.inputs.files import File, PathLike, Progress, expect_empty
from capledger.inputs.scenarios import Scenario


class Recording(Struct):
    folder: str
    commands: int
    refused: int


def record(
    *scenarios: PathLike,
    build: Build,
    out: PathLike,
    conf: Sequence[PathLike] = (),
    log: Literal["WARN", "INFO", "DEBUG"] = "INFO",
    web: bool = False,
    progress: Progress | None = None,
) -> list[Recording]:
    """One scenario goes into `out`; each of several goes into a folder there, by its name."""
    with ExitStack() as cleanup:
        files = [File.at(path, cleanup) for path in scenarios]
        settings = [File.at(path, cleanup) for path in conf]
        played = [list(Scenario.under(file, settings).fields()) for file in files]
    names = [
        Path(file.name).name.partition(".jsonl")[0] if len(files) > 1 else "" for file in files
    ]
    folders = [Path(out, name) for name in names]
    for folder in folders:
        expect_empty(folder)
        if folders.count(folder) > 1:
            raise InputError("two scenarios have this name", str(folder))
    recordings: list[Recording] = []
    total = sum(map(len, played))
    for file, commands, folder in zip(files, played, folders, strict=True):
        done, refused = sum(one.commands for one in recordings), 0
        with (
            RealRm(build, folder, log=log, web=web) as rm,
            (folder / "figures.jsonl").open("w") as figures,
        ):
            write_scenario([fields for _, fields in commands], folder / "scenario.jsonl")
            for number, (line, fields) in enumerate(commands, done + 1):
                answer = _answer(rm, fields, file.name, line)
                if rm.url and fields["do"] == "snapshot":
                    collect(rm.url, out=folder / _plain_name(fields, file.name, line))
                print(json.dumps(answer, separators=(",", ":")), file=figures)
                refused += "refused" in answer
                if progress:
                    progress(number / total)
        recordings.append(Recording(str(folder), len(commands), refused))
    return recordings


def _answer(rm: RealRm, fields: Fields, file: str, line: int) -> Fields:
    try:
        answer = rm.play(fields)
    except InputError as error:
        raise InputError(error.cause, file, line) from None
    if "queues" not in answer:
        raise InputError(f"the RM refuses to start: {answer['refused']}", file, line)
    return answer


def _plain_name(snapshot: Fields, file: str, line: int) -> str:
    name = str(snapshot.get("name", "snapshot"))
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError("a snapshot's name must be a plain name", file, line)
    return name


def write_scenario(commands: Sequence[Fields], path: Path) -> None:
    path.write_text("".join(json.dumps(command) + "\n" for command in commands), encoding="utf-8")
