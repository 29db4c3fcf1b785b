"""A build of Hadoop: where its classes are, and our driver compiled against them."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from capledger.events import InputError

DRIVER = Path(__file__).with_name("driver")
_IN_A_HOME = (
    "common",
    "common/lib",
    "hdfs",
    "hdfs/lib",
    "yarn",
    "yarn/lib",
    "yarn/timelineservice",
)


@dataclass(frozen=True)
class Build:
    """A release from Maven, or an installation. `classpath` precedes it, or stands alone."""

    release: str | None = None
    home: str | os.PathLike[str] | None = None
    classpath: str | None = None

    def __post_init__(self) -> None:
        if not (self.release or self.home or self.classpath) or (self.release and self.home):
            raise InputError("give one of --hadoop and --hadoop-home, or --classpath, or both")
        if self.release and not re.fullmatch(r"\d+\.\d+\.\d+[\w.-]*", self.release):
            raise InputError(f"{self.release!r} is no release of Hadoop, as 3.4.1 is")

    def __str__(self) -> str:
        return " + ".join(map(str, filter(None, (self.release, self.home, self.classpath))))

    @cached_property
    def java_classpath(self) -> str:
        _need("java", "javac")
        own = [
            Path(entry).absolute() for entry in (self.classpath or "").split(os.pathsep) if entry
        ]
        for entry in own:
            if not (entry.parent if entry.name == "*" else entry).exists():
                raise InputError("this entry of the classpath does not exist", str(entry))
        entries = [*map(str, own), *self._installed(), *self._fetched()]
        hadoop = os.pathsep.join(entries)
        return os.pathsep.join([".", str(_compiled(hadoop)), hadoop])

    def _installed(self) -> list[str]:
        if self.home is None:
            return []
        share = Path(self.home).absolute() / "share" / "hadoop"
        if not (share / "yarn").is_dir():
            raise InputError(
                "no Hadoop is installed here: it has no share/hadoop/yarn", str(self.home)
            )
        return [str(share / folder / "*") for folder in _IN_A_HOME]

    def _fetched(self) -> list[str]:
        if self.release is None:
            return []
        listing = _cache() / f"{self.release}.classpath"
        jars = listing.read_text().split(os.pathsep) if listing.exists() else []
        if not jars or not all(Path(jar).exists() for jar in jars):
            _need("mvn")
            with tempfile.TemporaryDirectory(dir=_cache()) as aside:
                draft = Path(aside) / listing.name
                goal = (
                    "dependency:build-classpath",
                    f"-Dhadoop={self.release}",
                    f"-Dmdep.outputFile={draft}",
                )
                # Until 2.9 there was no timeline service to depend on.
                profile = [] if re.match(r"2\.[0-8]\.", self.release) else ["-Ptimeline"]
                _run(
                    f"fetch Hadoop {self.release}",
                    "mvn",
                    "-q",
                    "-B",
                    "-f",
                    DRIVER / "pom.xml",
                    *goal,
                    *profile,
                )
                draft.replace(listing)
        return listing.read_text().split(os.pathsep)


def _compiled(hadoop: str) -> Path:
    sources = sorted(DRIVER.glob("*.java"))
    digest = hashlib.sha256(hadoop.encode() + b"".join(path.read_bytes() for path in sources))
    classes = _cache() / digest.hexdigest()[:16]
    if not classes.exists():
        with tempfile.TemporaryDirectory(dir=_cache()) as aside:
            flags = "-nowarn", "-proc:none", "-cp", hadoop, "-d", f"{aside}/classes"
            _run("compile the driver against this build", "javac", *flags, *sources)
            if not classes.exists():
                Path(aside, "classes").rename(classes)
    return classes


def _cache() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "capledger"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _need(*programs: str) -> None:
    for program in programs:
        if shutil.which(program) is None:
            what = "Maven, to fetch a release" if program == "mvn" else "a JDK, 17 or later"
            raise InputError(f"`{program}` is not on the PATH. The real RM needs {what}")


def _run(purpose: str, *command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        said = (done.stdout + done.stderr).strip().splitlines() or ["no output"]
        raise InputError(f"could not {purpose}: {said[0]}")
