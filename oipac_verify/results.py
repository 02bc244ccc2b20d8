"""What every maker returns."""

import os
from typing import Any, ClassVar, Generic, Self, TypeVar

from oipac_verify.formats.container import Certificate
from oipac_verify.formats.saving import check_suffix
from oipac_verify.runtime.display import Displayed
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import check_output

__all__ = ["Result", "check_destination"]

Kind = TypeVar("Kind", bound=Certificate, covariant=True)


class Result(Displayed, Generic[Kind]):
    """A maker's findings, with the `certificate` that lets someone else confirm them.

    A result can be saved, printed, shown in a notebook, and passed to `verify` or `explain`. It is
    true only if everything that was asked for holds, which is when its command would exit with 0.
    """

    view: ClassVar[str]
    """The module of `report.kinds` whose function `summary` shows this kind of result."""

    certificate: Kind

    @property
    def exit_code(self) -> int:
        """The code with which the command exits for this result."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        """The object that the command prints with ``--json``."""
        raise NotImplementedError

    def save(self, path: PathLike) -> None:
        """Write the certificate as a .json or .npz file. Raises InputError if that fails."""
        self.certificate.save(path)

    def saved_to(self, output: PathLike | None) -> Self:
        """This result, after saving it if there is an `output`."""
        if output is not None:
            self.save(output)
        return self

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: exit code {self.exit_code}>"


def check_destination(output: PathLike | None, *inputs: object) -> None:
    """Refuse, before the work starts, a certificate that could not or must not be written."""
    if output is not None:
        check_suffix(output)
        check_output(output, *(item for item in inputs if isinstance(item, str | os.PathLike)))
