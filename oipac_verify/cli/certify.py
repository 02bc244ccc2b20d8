"""``oipac certify``"""


def command() -> None:
    """Check certificates."""
