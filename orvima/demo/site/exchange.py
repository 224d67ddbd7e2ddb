"""A request to the site and its response, over HTTP or from the simulator."""

from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import parse_qsl

import attrs


@attrs.frozen
class Request:
    method: str
    path: str
    # The query of a GET, or the body of a POST.
    fields: Mapping[str, str] = attrs.Factory(dict)

    @classmethod
    def of(cls, method: str, path: str, query: str, body: str) -> "Request":
        return cls(method, path or "/", dict(parse_qsl(body if method == "POST" else query)))

    def field(self, name: str) -> str:
        return self.fields.get(name, "").replace("\r\n", "\n").strip()


@attrs.frozen
class Response:
    status: int
    html: str = ""
    location: str | None = None


Server = Callable[[Request], Awaitable[Response]]


def see_other(location: str) -> Response:
    return Response(303, location=location)
