"""Expected faults. Each carries one sentence that is fit to show to a user."""

from pydantic import ValidationError


class RapbackError(Exception):
    """A fault that needs no traceback."""

    status = 500
    code = "failed"


class BadRequestError(RapbackError, ValueError):
    """The input is wrong. A ValueError too, so that validators may raise it."""

    status = 400
    code = "bad_request"


class ImpossibleError(RapbackError):
    """The input is well formed, but no verse can meet it."""

    status = 422
    code = "impossible"


class BusyError(RapbackError):
    """The queue is full."""

    status = 503
    code = "busy"


class TooSlowError(RapbackError):
    """The deadline passed."""

    status = 504
    code = "too_slow"


class UnavailableError(RapbackError):
    """The engine, or a part that it needs, is missing or out of reach."""

    status = 503
    code = "unavailable"


class SetupError(RapbackError):
    """A setting is wrong, which only the host can fix."""

    code = "setup"


def from_wire(code: str, message: str) -> RapbackError:
    """Rebuild the error that the server raised."""
    kinds = {kind.code: kind for kind in RapbackError.__subclasses__()}
    return kinds.get(code, RapbackError)(message)


def explain(error: ValidationError) -> str:
    """Say in a sentence what is wrong with the first bad field."""
    fault = error.errors(include_url=False, include_input=False)[0]
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    field = ".".join(str(part)[:40] for part in fault["loc"])
    if fault["type"] == "extra_forbidden":
        return f"There is no field called '{field}': leave it out."
    return f"Check {field or 'the request'}: {fault['msg']}."
