"""Verifying many certificates, each as a task of its own."""

import hashlib
import os
import pickle
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.pool import Failure, run_tasks
from oipac_verify.verifier.batch_tables import Match, moved, own_tables
from oipac_verify.verifier.dispatch import verify
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Report, Status, Verdict

__all__ = ["verify_all"]

_LONG_BYTES = 2**22
"""Certificates of this size take long enough for two of them to be worth two workers."""

_WITHOUT_TABLES = ("proof", "samples", "experiment", "lesson")


@dataclass(frozen=True)
class _Job:
    path: str
    table: Any
    """The certificate's table if that is a file, or else None."""
    smt2: Path | None
    digests: dict[str, str | None]
    """What the certificate and the table must hash to, where the verdict will travel or be kept."""


def verify_all(
    paths: PathLike | Iterable[PathLike],
    *,
    tables: Mapping[Any, Any] | None = None,
    cluster: str | None = None,
    resume: PathLike | None = None,
    **options: Any,
) -> list[Report]:
    """Verify files, and every .json and .npz file beneath folders, on all cores.

    Parameters
    ----------
    paths
        Certificates, or folders of them.
    tables
        For each certificate's path, the path of its own table. Or give `data` a folder, in which
        each table is named as its certificate is. One that needs a table and has none is undecided.
    cluster
        The address of a Dask scheduler whose workers see the same files.
    resume
        A journal. A verdict in it is reused only for the same bytes, table, options and verifier.
    **options
        Those of `verify`. With several certificates, each gets a subfolder of `smt2`.

    Returns
    -------
    list of Report
        A report for each certificate, in order. If verifying one crashes, its report is undecided,
        with one check named "fault".

    Raises
    ------
    InputError
        For an impossible option, a folder with no certificate, or a cluster or journal that cannot
        be used.

    Examples
    --------
    >>> verify_all(["absent.json"])
    [<Report absent.json: malformed, 1 checks>]
    """
    settings = Options(**options)
    found = list(_expand([paths] if isinstance(paths, str | os.PathLike) else paths, resume))
    names = [name for name, _ in found]
    own = own_tables(found, settings.data, tables)
    # A cluster's workers have another working folder.
    locate: Callable[[Any], str] = os.fspath if cluster is None else os.path.abspath
    if own is not None:
        options["data"] = None
    shared = settings.data if isinstance(settings.data, str | os.PathLike) else None
    files = [shared] * len(names) if own is None else [table for table, _ in own]
    watched, digest, jobs = cluster is not None or resume is not None, cache(_digest), []
    for name, file, folder in zip(names, files, _folders(names, settings.smt2), strict=True):
        read = [locate(path) for path in (name, file) if path is not None]
        digests = {path: digest(path) for path in read if watched}
        jobs.append(_Job(read[0], None if file is None else moved(file, read[1]), folder, digests))
    batch = secrets.token_hex(8)
    results = run_tasks(
        partial(_verify, options, batch),
        jobs,
        description="Verifying",
        cluster=cluster,
        long=sum(_size(name) > _LONG_BYTES for name in names) > 1,
        resume=resume,
        key=partial(_key, None if resume is None else _settings_digest(settings)),
        final=lambda entry: entry["verdict"] in (Verdict.VERIFIED, Verdict.REFUTED),
    )
    reports = [_report(name, result, batch) for name, result in zip(names, results, strict=True)]
    return reports if own is None else list(map(_unless_unmatched, reports, own))


def _expand(paths: Iterable[PathLike], journal: PathLike | None) -> Iterator[tuple[str, Path]]:
    """Each certificate, and its place within the folder that was given, or else its name."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}") from error

    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on a name too long)
            yield os.fspath(path), Path(Path(path).name)
            continue
        found = sorted(
            Path(folder, name)
            for folder, _, names in os.walk(path, onerror=refuse)
            for name in names
            if name.lower().endswith((".json", ".npz"))
            and (journal is None or Path(folder, name).resolve() != Path(journal).resolve())
        )
        if not found:
            raise InputError(f"the folder {path} holds no .json or .npz file")
        yield from ((os.fspath(file), file.relative_to(path)) for file in found)


def _folders(names: list[str], smt2: PathLike | None) -> list[Path | None]:
    if smt2 is None:
        return [None] * len(names)
    root = Path(smt2).absolute()
    if len(names) == 1:
        return [root]
    return [root / f"{place}-{Path(name).stem}" for place, name in enumerate(names, start=1)]


def _size(path: str) -> int:
    try:
        return Path(path).stat().st_size
    except (OSError, ValueError):
        return 0


def _digest(path: str) -> str | None:
    """None for a file that cannot be read, and for a pipe, which reading would empty."""
    try:
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None


def _settings_digest(settings: Options) -> str | None:
    """None if the options cannot be compared, as when a class is the user's own code."""
    if not isinstance(settings.hypotheses, str | None):
        return None
    try:
        return hashlib.sha256(pickle.dumps(replace(settings, smt2=None))).hexdigest()
    except (pickle.PicklingError, TypeError, AttributeError):
        return None


def _key(settings_digest: str | None, job: _Job) -> str | None:
    # Obligations are exported only by verifying again.
    if settings_digest is None or job.smt2 is not None or None in job.digests.values():
        return None
    reading = None if job.table is None else moved(job.table, Path(job.table).suffix)
    return repr((settings_digest, reading, list(job.digests.values())))


def _verify(options: dict[str, Any], batch: str, job: _Job) -> dict[str, Any]:
    data = options.get("data") if job.table is None else job.table
    report = verify(job.path, **{**options, "data": data, "smt2": job.smt2})
    for path, digest in job.digests.items():
        if _digest(path) != digest:
            raise InputError(f"{path} changed meanwhile, or the worker does not see the same file")
    return {**report.to_json(), "batch": batch}


def _unless_unmatched(report: Report, match: Match) -> Report:
    """An auditor who brings tables expects each certificate to be compared with one."""
    if match.table is not None or report.kind in _WITHOUT_TABLES:
        return report
    return replace(report, checks=(Check("data", Status.UNDECIDED, match.fault), *report.checks))


def _report(path: str, result: dict[str, Any] | Failure, batch: str) -> Report:
    if isinstance(result, Failure):
        name = "input" if result.bad_input else "fault"
        check = Check(name, Status.UNDECIDED, f"nothing was decided: {result.reason}")
        return Report((check,), path=path, kind=None)
    checks = tuple(Check(**{**c, "status": Status(c["status"])}) for c in result["checks"])
    assumptions = tuple(result["assumptions"])
    if result["batch"] != batch:
        assumptions += ("the journal is your own: this verdict was read from it",)
    return Report(checks, result["facts"], assumptions, path=path, kind=result["kind"])
