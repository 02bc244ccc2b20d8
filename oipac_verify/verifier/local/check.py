"""That a long table's certificate holds the out-of-bag errors of the auditor's table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from oipac_verify.classes import HypothesisClass, is_builtin, reads_predictions, resolve, vc_bound
from oipac_verify.errors import InputError, UndecidedError
from oipac_verify.formats.container import Document
from oipac_verify.formats.forest import Forest
from oipac_verify.formats.local import DEFAULT_BAGS, LocalCertificate
from oipac_verify.formats.tables import Sample
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.progress import track
from oipac_verify.runtime.threads import in_threads
from oipac_verify.specification.halves import Halves
from oipac_verify.specification.voters import has_erm, width_of
from oipac_verify.verifier.choices import check_pin, check_seed_pin
from oipac_verify.verifier.constants import theorem_2_checks
from oipac_verify.verifier.local.inequalities import check_inequalities
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status, decided
from oipac_verify.verifier.run.erm import exact_erms
from oipac_verify.verifier.table import TABLE_PINS, check_table

__all__ = ["PINS", "check"]

PINS = TABLE_PINS | {"hypotheses", "bags"}

_ASSUMPTIONS = (
    "the class, columns, rows and positive labels were not chosen to lower the errors",
    "the hash of the table and the seed, which draws the bags, behaves as if random",
)


def check(document: Document, options: Options) -> Findings:
    """Decide the certificate with one minimization for each bag."""
    local = LocalCertificate.from_document(document)
    facts: dict[str, Any] = {"class": local.hypotheses, "table": local.table.describe()}
    facts |= {"rows": local.n, "bags": local.bags, "seed": local.seed}
    if options.hypotheses is None and not is_builtin(local.hypotheses):
        detail = "the certificate names no built-in class: give yours with --class"
        return Findings((Check("class", Status.UNDECIDED, detail),), facts)
    hypotheses = resolve(local.hypotheses if options.hypotheses is None else options.hypotheses)
    if hypotheses.name != local.hypotheses:
        names = {"certificate": local.hypotheses, "auditor": hypotheses.name}
        return Findings((decided("class", False, f"the class is {hypotheses.name}", names),), facts)
    # Stumps take categories and gaps, with which a feature has up to twice as many cuts.
    mixed, finite = hypotheses.name == "stumps", reads_predictions(hypotheses)
    features = len(local.table.features) * (2 if mixed else 1)
    d, k = max(1, vc_bound(hypotheses, features) or 0), width_of(hypotheses, features)
    if k is None or not has_erm(hypotheses):
        raise InputError(f"the class {hypotheses.name} needs an exact ERM and a VC bound")
    if (local.voters is None) == is_builtin(hypotheses):
        raise InputError("the voters are stored for a built-in class, and only for one")
    sample, checks = check_table(local.table, options, predictions=finite, mixed=mixed)
    facts["table"] = (sample.record if sample else local.table).describe()
    checks += check_seed_pin(local.seed, options)
    checks += check_pin("bags", local.bags, options.bags, DEFAULT_BAGS)
    if options.data is None:
        detail = "the weights cannot be recomputed without the table: give your copy with --data"
        checks.append(Check("data", Status.UNDECIDED, detail))
    elif sample is not None:
        try:
            checks += _recompute(local, hypotheses, sample, Deadline(options.timeout))
        except UndecidedError as error:
            checks.append(Check("voters", Status.UNDECIDED, str(error)))
    checks += [*check_inequalities(local, k, d, options), *theorem_2_checks(d, options)]
    scope = "this covers the table's own labeling and its edges, with these bags, not all labelings"
    checks.append(Check("scope", Status.NOTE, scope))
    return Findings(tuple(checks), facts | {"d": d, "K": str(k)}, _ASSUMPTIONS)


def _recompute(
    local: LocalCertificate, hypotheses: HypothesisClass, sample: Sample, deadline: Deadline
) -> Iterator[Check]:
    n = len(sample.points)
    yield decided("rows", n == local.n, "each row has a weight", {"rows": n, "weights": local.n})
    if n != local.n:
        return
    halves = Halves(hypotheses, sample, local.seed, exact_erms)
    if halves.arrangement.ties != 1:
        detail = (
            "the table is nearly symmetric, so renaming its columns or labels can redraw the bags"
        )
        yield Check("symmetry", Status.NOTE, detail)
    sides = {"stated": local.best_errors, "counted": halves.best_errors()}
    claim = f"the best hypothesis errs on {local.best_errors:,} rows"
    yield decided("best_errors", sides["stated"] == sides["counted"], claim, sides)

    def vote(pairs: range) -> tuple[Any, Any]:
        deadline.remaining()
        bags = halves.bags(pairs)
        voters = halves.voters(bags)
        return voters, (halves.says_plus(voters) & ~bags).sum(axis=0, dtype=np.int16)

    tasks, parts, plus = halves.tasks(local.bags), [], np.zeros(n, dtype=np.int16)
    with track("bags", len(tasks)) as advance:
        for voters, votes in (in_threads if is_builtin(hypotheses) else map)(vote, tasks):
            parts.append(voters)
            plus += votes
            advance(1)
    if local.voters is not None:
        difference = local.voters.first_difference(Forest.joined(parts))
        claim = f"each of the {local.bags:,} voters is the exact minimizer of its own bag"
        yield decided("voters", difference is None, claim, difference or {})
    # A voter that did not see a row votes the same there, whichever label the row has.
    minus = local.bags // 2 - plus
    counted = np.where(halves.positive, [minus, plus], [plus, minus])
    wrong = (counted[0] != local.weights) | (counted[1] != local.opposite)
    p = int(wrong.argmax())
    witness = {
        "table_row": int(sample.rows[halves.arrangement.rows[p]]),
        "stated": [int(local.weights[p]), int(local.opposite[p])],
        "counted": counted[:, p].tolist(),
    }
    claim = (
        "at both ends of each edge, the weight counts the voters that did not see the row and err"
    )
    yield decided("weights", not wrong[p], claim, witness if wrong[p] else {})
