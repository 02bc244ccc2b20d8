"""The ``oipac`` command: its subcommands, and the exit codes of failures."""

import io
import signal
import sys
import traceback
from contextlib import nullcontext
from importlib import import_module

import typer

from oipac_verify.errors import InputError
from oipac_verify.progress import showing_progress

__all__ = ["main"]

# Each is a module of this package with a function `command`.
_COMMANDS = (
    "certify",
    "verify",
    "prove",
    "tighten",
    "constants",
    "fit",
    "predict",
    "audit",
    "samples",
    "rules",
    "simulate",
    "explain",
    "learn",
    "exercises",
)

_HELP = """Make and check certificates for "An Optimal Agnostic PAC Algorithm".

Exit codes: 0 all holds, 1 refuted, 2 bad input, 3 undecided, 70 a fault of ours.
"""


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit with its code."""
    arguments = sys.argv[1:] if arguments is None else arguments
    app = typer.Typer(
        help=_HELP,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in _COMMANDS:
        app.command(name)(import_module(f"oipac_verify.cli.{name}").command)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwinding, unlike dying, removes drafts and stops workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with showing_progress() if sys.stderr.isatty() else nullcontext():
            app(arguments, prog_name="oipac")
    except InputError as error:
        from oipac_verify.report.terminal import printable

        print(f"oipac: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("oipac: this input needs more memory than is available", file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        print("oipac: this is a fault of ours, and nothing was decided", file=sys.stderr)
        sys.exit(70)
