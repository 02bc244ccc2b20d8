"""``oipac verify``"""


def command() -> None:
    """Check certificates."""
