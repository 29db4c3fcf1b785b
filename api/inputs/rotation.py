"""The order in which an RM wrote its files, and which RM of a pair wrote each."""

import re
from datetime import datetime
from itertools import chain

from capledger.inputs.files import File

_ROTATION = re.compile(r"(?:\.(\d{1,4})|[.-]\d{4}-?\d\d-?\d\d[\d_.-]*)?(?:\.(?:gz|zst|bz2|xz))?$")


def rotation_of(file: File) -> tuple[str, int | None]:
    """The name that it was written under, and its number since, if it goes by numbers."""
    suffix = _ROTATION.search(file.name)
    assert suffix
    is_dated = not suffix[1] and re.search(r"\d{4}", suffix[0])
    return file.name[: suffix.start()], None if is_dated else int(suffix[1] or 0)


def in_order(files: list[File]) -> list[File]:
    """By their timestamps, whatever their names. Of copies, only the longest counts."""
    if not all(file.begins for file in files):
        stems = {rotation_of(file)[0] for file in files}
        return sorted(files, key=lambda f: -(rotation_of(f)[1] or 0)) if len(stems) == 1 else files
    ordered: list[File] = []
    for file in sorted(files, key=lambda file: (file.begins, -(rotation_of(file)[1] or 0))):
        twins = [other for other in ordered if other.begins == file.begins]
        copy = next((other for other in twins if _is_copy(other, file)), None)
        if copy is None:
            later = [
                other
                for other in twins
                if (other.ends or datetime.min) > (file.ends or datetime.min)
            ]
            ordered.insert(ordered.index(later[0]) if later else len(ordered), file)
        elif (file.ends or datetime.min, len(file.head)) > (
            copy.ends or datetime.min,
            len(copy.head),
        ):
            ordered[ordered.index(copy)] = file
    return ordered


def _is_copy(one: File, other: File) -> bool:
    return one.head.startswith(other.head) or other.head.startswith(one.head)


def by_rm(files: list[File]) -> list[list[File]]:
    """Files under other names are another RM's, if their times overlap."""
    series: list[list[File]] = []
    for file in files:
        namesakes = (one for one in series if rotation_of(one[-1])[0] == rotation_of(file)[0])
        before = (
            one
            for one in series
            if not (file.begins and one[-1].ends and one[-1].ends > file.begins)
        )
        if own := next(chain(namesakes, before), None):
            own.append(file)
        else:
            series.append([file])
    return series


def skips_a_file(earlier: File | None, file: File) -> bool:
    if earlier is None:
        return False
    (name, number), (other, older) = rotation_of(file), rotation_of(earlier)
    return name == other and number is not None and older is not None and older - number > 1
