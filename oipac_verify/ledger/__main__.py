"""``python -m oipac_verify.ledger export|replay FILE``: keep the second opinion up to date."""

import argparse
import sys
from importlib.util import find_spec

from oipac_verify.errors import InputError
from oipac_verify.ledger.exports import export, replay

__all__ = ["main"]


def main(arguments: list[str] | None = None) -> int:
    """Write the ledgers' z3 obligations to a file, or have cvc5 replay that file."""
    parser = argparse.ArgumentParser("python -m oipac_verify.ledger", description=main.__doc__)
    parser.add_argument("action", choices=("export", "replay"))
    parser.add_argument("file")
    chosen = parser.parse_args(arguments)
    try:
        if chosen.action == "export":
            print(f"wrote {export(chosen.file)} obligations to {chosen.file}")
            return 0
        if find_spec("cvc5") is None:
            raise InputError("replaying needs cvc5: install oipac-verify[cvc5]")
        opinion = replay(chosen.file)
    except InputError as error:
        parser.error(str(error))
    print(opinion)
    return opinion.exit_code


if __name__ == "__main__":
    sys.exit(main())
