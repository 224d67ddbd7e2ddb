"""The whole site: requests in, responses out."""

from pathlib import Path

import attrs
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map

from orvima.demo.site import service, shopping
from orvima.demo.site.exchange import Request, Response
from orvima.demo.site.pages import problem
from orvima.demo.site.records import Records

MOST_CHARACTERS = 20_000
_ROUTES = Map([*shopping.RULES, *service.RULES], merge_slashes=False).bind("")


@attrs.define
class Shop:
    records: Records = attrs.Factory(Records)
    # Where the records outlast this process, if anywhere.
    file: Path | None = None

    @classmethod
    def kept_in(cls, home: Path) -> "Shop":
        file = home / "acme.json"
        return cls(Records.load(file), file)

    async def answer(self, request: Request) -> Response:
        if sum(map(len, request.fields.values())) > MOST_CHARACTERS:
            return problem(self.records, 413, "Too long", f"A form can hold {MOST_CHARACTERS:,} characters.")
        try:
            view, parts = _ROUTES.match(request.path.rstrip("/") or "/", request.method)
            response: Response = view(self.records, request, **parts)
        except HTTPException as error:
            return problem(self.records, error.code or 404, "Page not found", "There is no page at this address.")
        try:
            if self.file and request.method == "POST":
                self.records.save(self.file)
        except OSError as error:
            return problem(self.records, 500, "Not saved", f"Acme will forget this when Orvima stops: {error}")
        return response
