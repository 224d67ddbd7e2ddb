"""A site whose pages under /locked need an HTTP sign-in, and a proxy that needs one for everything."""

import base64
import hashlib
from urllib.request import parse_http_list, parse_keqv_list

from tests.support.site import Site

USER, PASSWORD = "ann", "plum-Tree-4821"


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class LockedSite(Site):
    """`received` has only the requests that got in, and `offered` each header that held credentials."""

    def __init__(self, scheme="Basic", proxy=False):
        super().__init__()
        self.scheme, self.is_proxy, self.password, self.offered = scheme, proxy, PASSWORD, []

    def _admits(self, method, header):
        if self.scheme == "Basic":
            return header == f"Basic {base64.b64encode(f'{USER}:{self.password}'.encode()).decode()}"
        given = parse_keqv_list(parse_http_list(header.removeprefix("Digest ")))
        return given["response"] == _md5(_md5(USER, "Office", self.password), "n0", _md5(method, given["uri"]))

    def _answer(self, request):
        header = request.headers["Proxy-Authorization" if self.is_proxy else "Authorization"]
        self.offered += filter(None, [header])
        if not (self.is_proxy or request.path.startswith("/locked")) or (
            header and self._admits(request.command, header)
        ):
            return super()._answer(request)
        request.rfile.read(int(request.headers.get("Content-Length", 0)))
        request.send_response(407 if self.is_proxy else 401)
        challenge = f'{self.scheme} realm="Office", nonce="n0"'
        request.send_header("Proxy-Authenticate" if self.is_proxy else "WWW-Authenticate", challenge)
        request.send_header("Content-Length", 0)
        return request.end_headers()
