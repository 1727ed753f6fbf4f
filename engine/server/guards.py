"""What every request passes through: the token, and faults turned into JSON."""

import hmac
import logging
import traceback

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import ValidationError

from rapback.engine.schemas.errors import BadRequestError, RapbackError, explain

log = logging.getLogger(__name__)

MAX_BODY = 256 * 1024
_RETRY_AFTER = "5"
_SENTENCES = {
    401: "Send the engine's token, as `Authorization: Bearer TOKEN`.",
    403: "Web pages may call the engine only if it has a token: set RAPBACK_ENGINE_TOKEN.",
    404: "There is no such path. Verses are at POST /v1/verses.",
    405: "This path takes another method: see the Allow header.",
    413: f"A request holds at most {MAX_BODY // 1024} KiB.",
}


def describe(error: Exception) -> tuple[int, dict[str, str]]:
    """Give a fault's status and its JSON body."""
    if isinstance(error, web.HTTPException):
        sentence = _SENTENCES.get(error.status, error.reason)
        code = "setup" if error.status in (401, 403) else BadRequestError.code
        return error.status, {"error": sentence, "code": code}
    fault = presentable(error)
    return fault.status, {"error": str(fault), "code": fault.code}


def presentable(error: BaseException) -> RapbackError:
    """Give a fault that is fit to show, and log the original if it is a surprise."""
    if isinstance(error, RapbackError):
        return error
    if isinstance(error, ValidationError):
        return BadRequestError(explain(error))
    if isinstance(error, web.RequestPayloadError):
        return BadRequestError("The request's body can't be read: send plain JSON.")
    # Without the message, which may quote a user's text.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s while answering a request\n%s", type(error).__name__, frames)
    return RapbackError("The engine failed, and has logged why. Try again.")


@web.middleware
async def faults_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Exception as error:
        status, body = describe(error)
        headers = {"Retry-After": _RETRY_AFTER} if status == 503 else {}
        if isinstance(error, web.HTTPException):
            kept = ("Allow", "WWW-Authenticate")
            headers |= {name: error.headers[name] for name in kept if name in error.headers}
        return web.json_response(body, status=status, headers=headers)


def authorise(token: str | None) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if token is None:
            # Any page in the host's browser can reach loopback; browsers mark such calls.
            if "Origin" in request.headers:
                raise web.HTTPForbidden
        elif request.path != "/healthz":
            kind, _, offered = request.headers.get("Authorization", "").partition(" ")
            right = hmac.compare_digest(offered.encode(errors="replace"), token.encode())
            if kind.lower() != "bearer" or not right:
                raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
        return await handler(request)

    return check
