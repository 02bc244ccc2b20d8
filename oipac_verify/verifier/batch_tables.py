"""Finding each certificate's own table. The auditor names it; a certificate never does."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from oipac_verify.errors import InputError

__all__ = ["Match", "moved", "own_tables"]

_TEXT = (".csv", ".tsv", ".txt", ".data")
_SUFFIXES = (*_TEXT, *(f"{suffix}.gz" for suffix in _TEXT), ".parquet", ".xlsx")


class Match(NamedTuple):
    """A certificate's table, or None and the reason."""

    table: Any
    fault: str = ""


def own_tables(
    certificates: Sequence[tuple[str, Path]], data: Any, tables: Mapping[Any, Any] | None
) -> list[Match] | None:
    """A match for each certificate's path and place, or None if they all share `data`."""
    if tables is not None:
        if data is not None or not all(isinstance(t, str | os.PathLike) for t in tables.values()):
            raise InputError(
                "`tables` maps certificates to the paths of tables, in place of --data"
            )
        known = {os.path.realpath(name): Match(table) for name, table in tables.items()}
        unlisted = Match(None, "`tables` has no table for this certificate")
        return [known.get(os.path.realpath(name), unlisted) for name, _ in certificates]
    if not (isinstance(data, str | os.PathLike) and os.path.isdir(data)):  # noqa: PTH112
        return None
    files: dict[Path, list[Path]] = {}
    for file in sorted(Path(data).rglob("*")):
        for suffix in _SUFFIXES:
            if file.name.lower().endswith(suffix):
                stem = file.parent.relative_to(data) / file.name[: -len(suffix)]
                files.setdefault(stem, []).append(file)
    return [_named_as(place.parent / place.stem, files, data) for _, place in certificates]


def moved(table: Any, path: str) -> Any:
    """Another path, with the options of `table` if that is a TableFile."""
    return replace(table, path=path) if hasattr(table, "separator") else path


def _named_as(stem: Path, files: Mapping[Path, list[Path]], folder: Any) -> Match:
    found = files.get(stem) or files.get(Path(stem.name), [])
    if len(found) == 1:
        return Match(moved(folder, os.fspath(found[0])))
    if found:
        return Match(None, f"its table could be {found[0]} or {found[1]}; keep one of them")
    return Match(None, f"{folder} has no table for it, such as {stem}.csv")
