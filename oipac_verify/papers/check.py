"""A paper in, verdicts on its steps out."""

from pathlib import PurePath

from oipac_verify.errors import InputError
from oipac_verify.papers.claims import check_claims_path, claims_text
from oipac_verify.papers.passages import passages
from oipac_verify.papers.results import PAGE_SUFFIXES, CheckResult
from oipac_verify.papers.searches import Searches, cache_path
from oipac_verify.papers.sources import Paper
from oipac_verify.papers.steps import read_steps
from oipac_verify.papers.verdicts import judge
from oipac_verify.runtime.deadline import check_timeout
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import check_output, write_text

__all__ = ["check"]


def check(
    paper: PathLike,
    *,
    output: PathLike | None = None,
    claims: PathLike | None = None,
    timeout: float | None = None,
    cache: bool = True,
) -> CheckResult:
    r"""Read a paper's source, and give each relation in it a verdict. Nothing in it is run.

    Parameters
    ----------
    paper: a LaTeX file, or Markdown or text with formulas between dollar signs.
    output: a page to write, as .html, or a certificate of the proved steps, as .json or .npz.
    claims: a claim file to write, with each step that was read. An edited one is never replaced.
    timeout: the seconds of search for each step. By default a step gets up to 5, and less if many
        are hard, so that a long paper takes about a minute.
    cache: whether to keep evidence for later runs, which then search only on changed steps.

    Returns a `CheckResult`. Raises InputError if the paper cannot be read or has no relation, if a
    ``% oipac:`` comment is faulty, or if an output cannot be written.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "note.tex")
    ...     _ = path.write_text(r"For $x > 0$ we have $\ln x \le x - 1$. Also $\pi^2 < 9.8$.")
    ...     result = check(path, cache=False)
    >>> result, result.findings[0].best
    (<CheckResult: 1 refuted, 1 proved, 1 definition>, ('9.8', '9.87'))
    """
    if timeout is not None:
        check_timeout(timeout)
    source = Paper(paper)
    if output is not None:
        check_output(output, *source.files)
        if PurePath(output).suffix.lower() not in (*PAGE_SUFFIXES, ".json", ".npz"):
            raise InputError(
                f"cannot write {output}: a page's name ends in .html, and a certificate's in .json"
            )
    if claims is not None:
        check_claims_path(claims, *source.files)
        if PurePath(claims).suffix.lower() != ".toml":
            raise InputError(f"cannot write {claims}: a claim file's name ends in .toml")
    steps = read_steps(passages(source.tokens))
    if not steps:
        raise InputError(f"{paper} has no formula with a relation such as = or \\le in it")
    searches = Searches(timeout, cache_path(paper) if cache else None)
    result = CheckResult(str(paper), tuple(judge(steps, searches)), len(searches.searched))
    if claims is not None:
        write_text(claims, claims_text(step.claim for step in result if step.claim))
    return result.saved_to(output)
