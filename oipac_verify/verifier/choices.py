"""The maker's choices that could carry labels, against those that the auditor pins.

Whoever sees the labels can pick rows, columns or a split of the label's values that make noise look
learnable. So a bound must pay for each such choice, or wait for the auditor to own it.
"""

from collections.abc import Iterator

from oipac_verify.formats.run import check_seed
from oipac_verify.formats.tables import TableRecord
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status

__all__ = ["check_pin", "check_rows", "check_seed_pin"]


def check_pin(
    name: str, recorded: object, asked: object, default: object = None
) -> Iterator[Check]:
    """A choice must be the one that was `asked` for, or else its `default` if it has one."""
    if asked is not None and asked != recorded:
        detail = f"you chose the {name} {asked}, but the certificate has {recorded}"
        witness = {"asked": asked, "recorded": recorded}
        yield Check(name, Status.REFUTED, detail, witness=witness)
    elif asked is not None:
        yield Check(name, Status.NOTE, f"as you asked: {recorded}")
    elif default is not None and recorded != default:
        detail = f"it has the {name} {recorded}, perhaps picked for the result: if you chose that"
        yield Check(name, Status.UNDECIDED, f"{detail}, say --{name} {recorded}")
    elif default is not None:
        yield Check(name, Status.NOTE, f"the default: {recorded}")


def check_seed_pin(recorded: int, options: Options) -> Iterator[Check]:
    """No bound can pay for a choice among all seeds."""
    asked = None if options.seed is None else check_seed(options.seed)
    return check_pin("seed", recorded, asked, default=0)


def check_rows(record: TableRecord, options: Options) -> Iterator[Check]:
    """No bound can pay for a choice of rows."""
    if not record.whole and options.rows is None:
        detail = "rows were left out, perhaps for their labels: if you chose so, say it with --rows"
        yield Check("rows", Status.UNDECIDED, detail)
