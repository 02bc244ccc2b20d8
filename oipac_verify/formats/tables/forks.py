"""Reading tables in a forked process, as the workers of `multiprocessing` are on Linux."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

from oipac_verify.errors import InputError, UndecidedError
from oipac_verify.runtime.settings import was_loaded_before_fork

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")
_SECONDS = 3600


def fork_safe(function: Callable[_Arguments, _Value]) -> Callable[_Arguments, _Value]:
    """Have a worker, which is a fresh interpreter, run this function where Polars cannot."""

    @wraps(function)
    def run(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Value:
        if not was_loaded_before_fork("polars"):
            return function(*arguments, **options)
        from oipac_verify.runtime.pool import Failure, run_limited

        call = (partial(run, *arguments, **options),)
        [value] = run_limited(f"{__name__}:_call", [call], seconds=_SECONDS, description="Reading")
        if isinstance(value, Failure):
            raise UndecidedError(f"the table was not read: {value.reason}")
        if isinstance(value, InputError):
            raise value
        return cast("_Value", value)

    return run


def _call(call: Callable[[], Any]) -> Any:
    try:
        return call()
    except InputError as error:
        return error
