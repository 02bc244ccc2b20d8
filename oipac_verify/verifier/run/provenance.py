"""That a run is about the auditor's rows, in an order that the learner did not choose."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oipac_verify.classes import is_builtin, reads_predictions
from oipac_verify.formats.run import RunCertificate, takes_text
from oipac_verify.formats.tables import Sample, TableRecord
from oipac_verify.formats.tables.sample import digest_of
from oipac_verify.formats.tables.selection import is_nameless, recorded_column
from oipac_verify.formats.tables.table import Table, is_labelled_pair, listed
from oipac_verify.specification.arrangement import Arrangement, arrange
from oipac_verify.specification.risk import repeats_text
from oipac_verify.specification.split import shuffle
from oipac_verify.verifier.choices import check_pin, check_rows, check_seed_pin
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.table import check_table

__all__ = ["Provenance", "check_provenance", "own_seed"]


class Provenance(NamedTuple):
    """The checks, the auditor's rows if they are the run's, and their arrangement if it has one."""

    checks: list[Check]
    sample: Sample | None
    order: Arrangement | None


def own_seed(options: Options) -> bool:
    """Whether the auditor picked a seed. Everyone knows 0 in advance, so naming it is no pick."""
    return bool(options.seed)


def check_provenance(run: RunCertificate, options: Options) -> Provenance:
    """The table, the auditor's pins, and the shuffle."""
    finite, mixed = reads_predictions(run.hypotheses), takes_text(run.hypotheses, run.rule)
    sample, checks = check_table(run.table, options, predictions=finite, mixed=mixed)
    record = run.table if sample is None else sample.record
    checks += [*_check_source(run, record, options), *check_rows(record, options)]
    checks += check_pin("rule", run.rule, options.rule)
    checks += check_pin("bags", run.bags, options.bags)
    checks += check_seed_pin(run.seed, options)
    order = None
    if run.table.canonical and sample is not None:
        order = arrange(sample.points, np.asarray(sample.labels), sample.levels, run.seed)
    elif run.table.canonical and not run.bags:
        order = arrange(run.inputs, run.signs, None, run.seed)
    if not run.bags:
        checks.append(_check_shuffle(run, sample, order))
    if order is not None and order.repeats:
        detail = repeats_text(order.repeats, run.k)
        checks.append(Check("repeats", Status.NOTE, detail, values={"rows": order.repeats}))
    return Provenance(checks, sample, order)


def _check_source(run: RunCertificate, record: TableRecord, options: Options) -> Iterator[Check]:
    if options.data is None:
        detail = "nothing ties this run to a table: give your own copy with --data"
        yield Check("data", Status.UNDECIDED, detail)
    counters = [name for name in record.identifiers if name in record.features]
    if counters and options.features is None:
        detail = f"the feature {listed(counters)} only counts or names the rows, perhaps by label"
        # It is the auditor's own choice if it is in their array X, if the table has no other
        # features, or if they named the columns to ignore. A run of version 1 has no bound to
        # protect unless the seed is theirs.
        if (
            (is_labelled_pair(options.data) and is_nameless(record))
            or len(record.identifiers) == len(record.columns) - 1
            or (options.ignore is not None if record.canonical else not own_seed(options))
        ):
            yield Check("identifiers", Status.NOTE, detail)
        else:
            detail += ": if you mean to use it, say so with --features"
            yield Check("identifiers", Status.UNDECIDED, detail)
    ordered = len(run.table.features) > 1 and not is_builtin(run.hypotheses)
    if ordered and record.columns != run.table.columns:
        detail = "your class may depend on the order of the columns, and your table's differ"
        yield Check("order", Status.UNDECIDED, detail)
    elif is_nameless(run.table) and _places(run.table, run.table) != _places(run.table, record):
        detail = "its features have no names, and it would predict from other places than yours"
        yield Check("order", Status.UNDECIDED, detail)


def _places(used: TableRecord, layout: TableRecord) -> list[int]:
    """The width of a table, and where it has the label and the features that are `used`."""
    table, names = Table("the table", layout.columns), (str(used.label), *used.features)
    return [len(layout.columns), *(recorded_column(table, name) for name in names)]


def _check_shuffle(run: RunCertificate, sample: Sample | None, order: Arrangement | None) -> Check:
    """The stored rows are the model, so each is compared; with no table, through their digest."""
    rows = shuffle(run.n, run.seed) if order is None else order.rows
    witness: dict[str, object] = {}
    if sample is None:
        # An arrangement depends on no order, so it must take the stored rows to themselves. The
        # shuffle of version 1 is undone instead, to give the table.
        places = np.arange(run.n) if order else rows.argsort()
        points, labels = run.inputs[places], run.signs[places]
        whose = "those of the recorded digest"
        digest = digest_of(points, labels, canonical=run.table.canonical)
        if digest != run.table.digest:
            witness = {"digest_of_stored_rows": digest}
    else:
        points, labels, whose = sample.points, np.asarray(sample.labels), "the table's"
    differs = np.flatnonzero((points[rows] != run.inputs).any(axis=1) | (labels[rows] != run.signs))
    if len(differs):
        witness["differs_from_stored_row"] = int(differs[0]) + 1
        if sample is not None:
            witness["table_row"] = int(sample.rows[rows[differs[0]]])
    claim = f"{whose}, in the order that the seed {run.seed} gives"
    if witness:
        detail = f"the stored rows are not {claim}"
        return Check("shuffle", Status.REFUTED, detail, "SHAKE-256", witness=witness)
    return Check("shuffle", Status.HOLDS, f"the stored rows are {claim}", "SHAKE-256")
