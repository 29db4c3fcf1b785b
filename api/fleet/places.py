"""Where each cluster's files are, and how an executor gets at them."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from capledger.events import InputError
from capledger.inputs.files import PathLike
from capledger.inputs.folders import expanded


@dataclass(frozen=True)
class Place:
    """One cluster's folder, or its one file."""

    name: str
    path: str | None = None  # If every machine has it mounted. Otherwise the name is a URL.
    hadoop_settings: str = ""  # The driver's, as XML.

    @contextmanager
    def on_this_machine(self) -> Iterator[str]:
        """The readers go back and forth in their files, so a URL's are copied, as they are."""
        if self.path:
            yield self.path
            return
        disks = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")
        with tempfile.TemporaryDirectory(dir=disks[0] or None) as scratch:
            Path(scratch, "core-site.xml").write_text(self.hadoop_settings, "utf-8")
            (copy := Path(scratch, "files")).mkdir()
            literal = re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", self.name)
            command = [*_hadoop_fs(scratch), "-get", literal, str(copy)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode:
                said = re.search(r"(?m)^(?:-?get: |Exception in |Error: ).*", done.stderr)
                cause = said[0] if said else f"Java ended with status {done.returncode}"
                raise InputError(f"an executor could not fetch it: {cause}", self.name)
            yield str(next(path for path in copy.iterdir() if path.suffix != ".crc"))


def _hadoop_fs(settings_folder: str) -> list[str]:
    """Python on an executor has no line to its JVM, but it has Java and Spark's jars."""
    import pyspark

    home = os.environ.get("JAVA_HOME")
    spark = os.environ.get("SPARK_HOME") or Path(pyspark.__file__).parent
    inherited = (os.environ.get(name) for name in ("CLASSPATH", "SPARK_DIST_CLASSPATH"))
    classes = os.pathsep.join(filter(None, [settings_folder, *inherited, f"{spark}/jars/*"]))
    return [f"{home}/bin/java" if home else "java", "-cp", classes, "org.apache.hadoop.fs.FsShell"]


def places(given: Sequence[PathLike], context: Any) -> list[Place]:
    """A pattern stands for one cluster at each match."""
    if not given:
        raise InputError("give a folder for each cluster")
    found: list[Place] = []
    for name in (os.fspath(one) for one in given):
        if re.match(r"[a-z][\w+.-]+:/", name):
            found += _in_hadoop(name, context)
            continue
        for path in map(Path, expanded(name)):
            if not path.exists():
                raise InputError("no such file or directory", name)
            found.append(Place(str(path), str(path.absolute())))
    return list(dict.fromkeys(found))


def _in_hadoop(url: str, context: Any) -> list[Place]:
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    java, settings = context._jvm, context._jsc.hadoopConfiguration()
    try:
        pattern = java.org.apache.hadoop.fs.Path(url)
        matches = pattern.getFileSystem(settings).globStatus(pattern)
    except Py4JJavaError as error:
        raise InputError(str(error.java_exception).partition("\n")[0], url) from None
    except PySparkException as error:
        raise InputError(str(error).partition("\n")[0], url) from None
    if not matches:
        raise InputError("no such file or directory", url)
    settings.writeXml(written := java.java.io.StringWriter())
    xml = written.toString()
    return [Place(match.getPath().toString(), None, xml) for match in matches]
