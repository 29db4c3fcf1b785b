"""What `setup.py` compiles. `.ci/run` runs every test on the plain and on the compiled build."""

import ast
import importlib
import os

import msgspec

from support import PROJECT


def compiled_modules():
    (table,) = (
        ast.literal_eval(node.value)
        for node in ast.parse((PROJECT / "setup.py").read_text()).body
        if isinstance(node, ast.Assign) and node.targets[0].id == "COMPILED"
    )
    for folder, names in table.items():
        for name in names.split():
            files = list((PROJECT / folder).glob(f"{name}.py"))
            assert files, name
            for file in files:
                yield importlib.import_module(f"capledger.{folder.replace('/', '.')}.{file.stem}")


def test_no_compiled_module_defines_a_struct():
    structs = [
        value
        for module in compiled_modules()
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, msgspec.Struct)
        if value.__module__ == module.__name__
    ]
    assert structs == []


def test_the_build_is_the_one_that_is_meant_since_its_fallback_is_silent():
    is_plain = {module.__file__.endswith(".py") for module in compiled_modules()}
    assert is_plain == {not os.environ.get("CAPLEDGER_TEST_COMPILED")}
