"""The ``oipac`` command: its subcommands, and the exit codes of failures."""

import io
import json
import re
import signal
import sys
import traceback
from contextlib import redirect_stdout, suppress
from contextvars import copy_context
from importlib import import_module
from typing import Any

import click

from oipac_verify import __version__
from oipac_verify.cli.progress import show_progress
from oipac_verify.cli.signatures import to_click
from oipac_verify.cli.streams import deliver
from oipac_verify.errors import InputError, on_command_line
from oipac_verify.report.render.terminal import printable
from oipac_verify.runtime.progress import tracker

__all__ = ["main"]

# Each is a module of this package with a function `command`.
_COMMANDS = (
    "certify",
    "verify",
    "prove",
    "check",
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

_NEGATIVE_CLAIM = re.compile(r"-(?!-|o\S*\.(json|npz|html)$).*([<>=≤≥≠∈]|\\[lgn]e)", re.DOTALL)
_LISTS = {"verify": "certificates", "prove": "claims", "check": "steps"}
"""The keys that scripts look up in a command's JSON object, which is why a failure has them too."""


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit with its code."""
    arguments = sys.argv[1:] if arguments is None else arguments
    # Unwinding, unlike dying, removes drafts and stops workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The result is held back, so that a reader who leaves early changes no file and no exit code.
    with redirect_stdout(io.StringIO()) as printed:
        code, complaint = copy_context().run(_run, arguments)
    result = printed.getvalue()
    if code and not result and "--json" in arguments:
        nothing: dict[str, Any] = {_LISTS[name]: [] for name in arguments[:1] if name in _LISTS}
        result = json.dumps({**nothing, "error": complaint}, indent=1) + "\n"
    try:
        deliver(result, sys.stdout)
    except OSError as failure:
        code, complaint = 2, f"cannot write to standard output: {failure.strerror}"
    if complaint:
        with suppress(OSError):
            deliver(f"oipac: {printable(complaint)}\n", sys.stderr)
    sys.exit(code)


def _run(arguments: list[str]) -> tuple[int, str]:
    """The exit code, and the reason for a failure."""
    on_command_line.set(True)
    if sys.stderr and sys.stderr.isatty():
        tracker.set(show_progress)
    # The space keeps a claim such as "-x <= 0" from being taken for an option.
    arguments = [f" {word}" if _NEGATIVE_CLAIM.match(word) else word for word in arguments]
    try:
        # Click's own `main` would give some failures the exit code 1, which here means refuted.
        commands = _commands(arguments)
        with commands.make_context("oipac", arguments) as context:
            commands.invoke(context)
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 70, ""
    except click.exceptions.Exit as stop:
        return stop.exit_code, ""
    except click.exceptions.NoArgsIsHelpError as error:
        return 2, f"name a command\n\n{error.format_message()}"
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "oipac"
        return 2, f"{error.format_message()} Try '{command} --help'."
    except KeyboardInterrupt:
        return 130, "interrupted, and nothing was decided"
    except InputError as error:
        return 2, str(error)
    except MemoryError:
        return 2, "this input needs more memory than is available"
    except Exception:
        return 70, f"this is a fault of ours, and nothing was decided\n{traceback.format_exc()}"
    return 0, ""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In our order, where Click would sort them."""
        return list(self.commands)


def _commands(arguments: list[str]) -> click.Group:
    """If the arguments begin with a command, only that one is loaded."""
    group = _Commands(help=_HELP, context_settings={"help_option_names": ["-h", "--help"]})
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        group.add_command(to_click(name, import_module(f"oipac_verify.cli.{name}").command))
    return click.version_option(__version__, message="oipac %(version)s")(group)
