"""``python -m oipac_verify`` is the ``oipac`` command."""

from oipac_verify.cli.app import main

if __name__ == "__main__":
    main()
