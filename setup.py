"""Compiles the busiest modules with mypyc. Without a C compiler, the same source runs as it is."""

import os
import shutil
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# None of them may define a msgspec Struct, which would silently lose its options.
COMPILED = {
    "events": "log_file overlay",
    "events/rm_log": "allocations apps completion_totals completions earlier messages"
    " printed_queues reader run shapes totals unbooked",
    "core": "cluster dispatch queue_tree rules scenario",
    "core/capacities": "calculator limits shares",
    "core/scheduler": "[a-z]*",
    "projections": "accounts changes deciding error_book figures gauges ledger projection"
    " reports room simulation stops view",
    "projections/audit": "agreements auditor races recount stalls",
    "projections/books": "[a-z]*",
    "projections/diff": "configurations lookout rule_sets sides stepping",
    "projections/openings": "balances keeper sums",
    "projections/quirks": "lags",
    "projections/timeline": "buckets clock measures metering readings tracking",
}
STAGE = Path("build/stage")  # mypy takes a module's name from its path.
PLAIN = "capledger is left as plain Python, which is slower."


def extensions():
    from mypyc.build import mypycify

    shutil.rmtree(STAGE, ignore_errors=True)
    for folder in ("events", "core", "projections"):
        shutil.copytree(folder, STAGE / "capledger" / folder)
    (STAGE / "capledger" / "__init__.py").touch()  # Or mypy would read an installed capledger.
    files = [
        str(file)
        for folder, names in COMPILED.items()
        for name in names.split()
        for file in sorted((STAGE / "capledger" / folder).glob(f"{name}.py"))
    ]
    os.environ["MYPYPATH"] = str(STAGE)
    options = ["--config-file=", "--explicit-package-bases", "--ignore-missing-imports"]
    try:
        return mypycify(
            [*options, *files],
            opt_level="2",
            debug_level="0",
            multi_file=True,  # Twice as quick to compile.
            group_name="capledger._native",
        )
    except SystemExit:  # It has said why.
        print(PLAIN, file=sys.stderr)
        return []


class AllOrNone(build_ext):
    """Compiled modules call each other directly, so some of them would not work alone."""

    def build_extension(self, extension):
        if self.compiler.compiler_type == "unix":  # Calls within the library are then direct.
            extension.extra_compile_args = [*extension.extra_compile_args, "-fvisibility=hidden"]
        extension.include_dirs.append("build/capledger")  # Where mypyc leaves its headers.
        super().build_extension(extension)

    def run(self):
        self.parallel = True
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            self.warn(f"{error}. {PLAIN}")
            for built in self.get_outputs():
                Path(built).unlink(missing_ok=True)


# An editable install, and a look at the metadata, compile nothing.
setup(
    ext_modules=extensions() if "bdist_wheel" in sys.argv else [],
    cmdclass={"build_ext": AllOrNone},
)
