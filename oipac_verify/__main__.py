"""The process behind ``oipac`` and ``python -m oipac_verify``."""

import gc

from oipac_verify.cli.app import main


def run() -> None:
    # Imports make many objects and no garbage. Searching them again and again, and once more on
    # the way out, would take a fifth of a short command's time.
    gc.set_threshold(50_000)
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
