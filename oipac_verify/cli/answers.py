"""How a command gives its answer."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from oipac_verify.report.render.terminal import join_lines

if TYPE_CHECKING:
    from oipac_verify.results import Result
    from oipac_verify.verifier.marking import Marks

__all__ = ["finish", "name_files", "print_json", "say"]


def finish(result: "Result[Any] | Marks", as_json: bool, **view: bool) -> NoReturn:
    """Print a result and exit with its code. `view` holds options such as `verbose`."""
    if as_json:
        print_json(result.to_json())
    else:
        from oipac_verify.report.views import text_of

        print(text_of(result, **view))
    sys.exit(result.exit_code)


def print_json(result: object) -> None:
    """Print a command's whole result."""
    from oipac_verify.runtime.settings import long_integers

    with long_integers():
        print(json.dumps(result, indent=1))


def say(*lines: str) -> None:
    """Print lines that hold a user's text, such as the name of a file."""
    print(join_lines(lines))


def name_files(*written: Path | None) -> None:
    """Name any files on standard error, which leaves JSON or LaTeX on standard output whole."""
    for path in filter(None, written):
        print(join_lines([f"wrote {path}"]), file=sys.stderr)
