"""What `oipac fit` says about a new run."""

from fractions import Fraction

from oipac_verify.formats.run import RunCertificate
from oipac_verify.report.render.terminal import join_lines
from oipac_verify.verifier.run.provenance import describe
from oipac_verify.verifier.run.risk import assumptions, risk_check

__all__ = ["run_figures", "run_summary"]


def run_figures(run: RunCertificate, delta: Fraction) -> dict[str, object]:
    """The summary as JSON values."""
    risk = risk_check(run, delta)
    return {
        **describe(run),
        "validation_errors": run.validation_errors,
        "validation_rows": run.k,
        "risk_bound": risk.values["risk_bound"],
        "delta": str(delta),
        "vacuous": risk.vacuous,
        "assumptions": assumptions(run),
    }


def run_summary(run: RunCertificate, delta: Fraction, path: str) -> str:
    """The instance, the validation error, the bound on the risk, and what that assumes."""
    risk = risk_check(run, delta)
    lines = [f"{name}: {value}" for name, value in describe(run).items()]
    if run.k:
        errors = run.validation_errors
        lines.append(f"validation error: {errors / run.k:.4f} ({errors:,} of {run.k:,})")
    else:
        lines.append("with fewer than 6 rows, the paper's classifier is −1 everywhere")
    lines.append(f"risk:{' VACUOUS' * risk.vacuous} {risk.detail}")
    lines += [f"assumed: {assumption}" for assumption in assumptions(run)]
    return join_lines([f"wrote {path}: a run, not yet verified", *(f"  {line}" for line in lines)])
