"""That a run is about the auditor's rows, in an order that the learner did not choose."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod

import numpy as np

from oipac_verify.bounds.decimals import shown_above
from oipac_verify.classes import is_builtin, reads_predictions
from oipac_verify.formats.run import RULES, RunCertificate, check_seed
from oipac_verify.formats.tables import Sample, TableRecord
from oipac_verify.formats.tables.sample import digest_of
from oipac_verify.formats.tables.table import listed
from oipac_verify.specification.split import shuffle
from oipac_verify.verifier.choices import check_rows, column_sets, label_splits
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.table import check_table

__all__ = ["check_provenance", "describe"]

_FEATURES_SHOWN = 40
_CHOICES = {
    "features": ("columns were left out", "--features or --ignore"),
    "positive": ("the label's values were grouped", "--positive"),
}


def describe(run: RunCertificate) -> dict[str, object]:
    """Every choice that was made before the learner ran."""
    table, k = run.table, run.k
    return {
        "class": run.hypotheses,
        "rule": RULES[run.rule],
        "label": f"{table.label} (+1 is {listed(table.positive)}; -1 is {listed(table.negative)})",
        "features": listed(table.features, _FEATURES_SHOWN),
        "rows": f"{table.rows} of {table.total_rows}",
        "seed": run.seed,
        "split": f"{2 * k - 1} rows train, {k} validate" if k else "none, as n < 6",
    }


def check_provenance(run: RunCertificate, options: Options) -> tuple[list[Check], int]:
    """The table and its pins, the choices that could carry labels, and the shuffle.

    The number is what the bounds must divide δ by, for the choices that the auditor left open.
    """
    sample, checks = check_table(run.table, options, predictions=reads_predictions(run.hypotheses))
    # A record could hide the columns that it left out, so count those of the auditor's table.
    record = run.table if sample is None else sample.record
    ways = {
        "features": column_sets(record, options),
        "positive": label_splits(record, options),
    }
    checks += [
        *_check_source(run, record, options),
        *check_rows(record, options),
        *(_note_cost(name, count) for name, count in ways.items() if count > 1),
        _check_seed(run.seed, options.seed),
        _check_shuffle(run, sample),
    ]
    return checks, prod(ways.values())


def _check_source(run: RunCertificate, record: TableRecord, options: Options) -> Iterator[Check]:
    if options.data is None:
        detail = "nothing ties this run to a table: give your own copy with --data"
        yield Check("data", Status.UNDECIDED, detail)
    ordered = len(run.table.features) > 1 and (run.rule == "cube" or not is_builtin(run.hypotheses))
    if ordered and record.columns != run.table.columns:
        detail = "this run depends on the order of the columns, and your table's columns differ"
        yield Check("order", Status.UNDECIDED, detail)


def _note_cost(name: str, ways: int) -> Check:
    choice, option = _CHOICES[name]
    detail = (
        f"{choice}, perhaps for the result, so the bounds divide δ by "
        f"{shown_above(Fraction(ways))}: if you chose so in advance, say it with {option}"
    )
    return Check(name, Status.NOTE, detail)


def _check_seed(seed: int, asked: int | None) -> Check:
    if asked is None and seed != 0:
        detail = f"the seed is {seed}, perhaps picked for its result: if it is yours, say --seed"
        return Check("seed", Status.UNDECIDED, f"{detail} {seed}")
    if asked is not None and check_seed(asked) != seed:
        detail = f"you chose the seed {asked}, but the run has {seed}"
        return Check(
            "seed", Status.REFUTED, detail, witness={"asked": int(asked), "recorded": seed}
        )
    whose = "the default" if asked is None else "as you asked"
    return Check("seed", Status.NOTE, f"{whose}: {seed}")


def _check_shuffle(run: RunCertificate, sample: Sample | None) -> Check:
    """The stored rows are the model, so each is compared; with no table, through their digest."""
    places = np.argsort(shuffle(run.n, run.seed))
    points, labels = run.inputs[places], run.signs[places]
    witness: dict[str, object]
    if sample is None:
        whose, digest = "those of the recorded digest", digest_of(points, labels)
        witness = {} if digest == run.table.digest else {"digest_of_stored_rows": digest}
    else:
        differs = np.flatnonzero((points != sample.points).any(axis=1) | (labels != sample.labels))
        whose, witness = "the table's", {}
        if len(differs):
            row, place = int(sample.rows[differs[0]]), int(places[differs[0]]) + 1
            witness = {"table_row": row, "differs_from_stored_row": place}
    claim = f"{whose}, in the order that the seed {run.seed} gives"
    if witness:
        detail = f"the stored rows are not {claim}"
        return Check("shuffle", Status.REFUTED, detail, "SHAKE-256", witness=witness)
    return Check("shuffle", Status.HOLDS, f"the stored rows are {claim}", "SHAKE-256")
