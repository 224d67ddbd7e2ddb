"""Whether the page confirmed an action, judged from what was observed. Pure."""

import re
from urllib.parse import urldefrag, urlsplit

import attrs

from orvima.page.message import Write
from orvima.page.state.logs import LoggedRequest
from orvima.redact import mask_credentials, shorten
from orvima.urls import origin_of, same_domain

_DROPPED = re.compile("CONNECTION_(RESET|CLOSED|ABORTED)|EMPTY_RESPONSE")
_MOST_REQUESTS = 8
_NEAR_TIMER_MS = 5000


@attrs.define
class Evidence:
    url_before: str
    url: str = ""
    navigated: bool = False
    changed: bool = False
    scrolled: bool = False
    # The action, and not a timer, changed the address within the page.
    pushed: bool = False
    # A dialog, a tab, a saved file or a copy.
    opened: bool = False
    # The navigation or the dialog was not caused by the action.
    unprompted: bool = False
    invalid: bool = False
    flashed: bool = False
    restyled: bool = False
    timers_ms: list[float] = attrs.Factory(list)
    pending: bool = False
    requests: list[LoggedRequest] = attrs.Factory(list)

    @property
    def moved(self) -> bool:
        """Whether the action changed the URL within the page. The empty fragment of a dummy link does not count."""
        (base, fragment), (old_base, old_fragment) = urldefrag(self.url), urldefrag(self.url_before)
        return self.pushed and (base != old_base or (fragment != old_fragment and fragment not in ("", "!")))

    @property
    def effect(self) -> bool:
        return self.changed or ((self.navigated or self.opened) and not self.unprompted) or self.moved or self.scrolled

    def notable(self) -> list[LoggedRequest]:
        """The requests that a reply lists: those that failed or were not a GET."""
        kept = []
        for each in self.requests:
            if each.kind == "Preflight" or each.url.endswith("/favicon.ico"):
                continue
            # A new page's missing picture is not the action's failure.
            if each.method not in ("GET", "HEAD") or (each.failed and each.kind in _DECISIVE_KINDS):
                kept.append(each)
        return kept

    def writes(self) -> list[Write]:
        sent = [each for each in self.notable() if each.method in ("POST", "PUT", "PATCH", "DELETE")]
        return [Write(each.status, origin_of(each.url) == origin_of(self.url)) for each in sent]

    def failure(self) -> LoggedRequest | None:
        """A failed request that the action depended on, as opposed to a tracker's or the next page's."""
        arrived = False
        for each in self.requests:
            own = same_domain(each.url, self.url_before) or same_domain(each.url, self.url)
            page_load = each.kind == "Document" and not (arrived and self.navigated)
            call = each.kind in ("XHR", "Fetch") and not arrived and (own or (each.status and each.method != "GET"))
            if each.failed and not self._made_way_for_write(each) and (page_load or call or each.kind == "WebSocket"):
                return each
            arrived |= self.navigated and each.kind == "Document" and each.status not in _REDIRECTS
        return None

    def _made_way_for_write(self, request: LoggedRequest) -> bool:
        """Whether it only found that a name was free, before the page saved something under it."""
        address = request.url.partition("?")[0]
        return (request.method, request.status) in (("GET", 404), ("HEAD", 404)) and any(
            each.method == "PUT" and each.status and not each.failed and each.url.partition("?")[0] == address
            for each in self.requests[self.requests.index(request) :]
        )


_DECISIVE_KINDS = ("Document", "XHR", "Fetch", "Script")
_REDIRECTS = (301, 302, 303, 307, 308)


def request_line(request: LoggedRequest, page_url: str) -> str:
    parts = urlsplit(page_url)
    url = request.url.removeprefix(f"{parts.scheme}://{parts.netloc}")
    shown = url if url.startswith("/") else request.url
    return f"{request.method} {shorten(mask_credentials(shown), 120)} {request.outcome}"


def request_lines(evidence: Evidence) -> list[str]:
    lines = [request_line(each, evidence.url) for each in evidence.notable()]
    extra = len(lines) - _MOST_REQUESTS
    return [*lines[:_MOST_REQUESTS], f"and {extra} more; see browse_network"] if extra > 0 else lines


def near_timer(evidence: Evidence) -> list[str]:
    """The `pending` entry for a timer that is too long to wait for, but may still finish or undo the effect."""
    first = min(evidence.timers_ms, default=0)
    return [f"timer in {first / 1000:.1f} s"] if 0 < first <= _NEAR_TIMER_MS else []


def failure_reason(evidence: Evidence) -> str | None:
    """Why the action cannot be called confirmed, whatever changed on the page."""
    if evidence.invalid:
        return "The browser refused to submit the form."
    if failed := evidence.failure():
        # Chromium sends a request again when a connection that it reused closes before any answer.
        times = ", even twice" if _DROPPED.search(failed.failure or "") else ""
        sent = f" It may have been received{times}: check before you repeat it." if failed.method != "GET" else ""
        return f"A request failed: {request_line(failed, evidence.url)}.{sent}"
    calls = [each for each in evidence.notable() if each.kind in ("Document", "XHR", "Fetch")]
    unanswered = [each for each in calls if not each.status and same_domain(each.url, evidence.url_before)]
    if unanswered and not evidence.navigated:
        return "A request left and has had no answer. It may have been received: check before you repeat it."
    return None


def note(evidence: Evidence) -> str:
    """The reply's note: that the action only scrolled, or why it is unconfirmed."""
    if evidence.effect:
        return "" if attrs.evolve(evidence, scrolled=False).effect else "It scrolled."
    if evidence.navigated:
        return "The page left by itself, so what the input did could not be seen. Check before you repeat it."
    if any(each.method != "GET" for each in evidence.notable()):
        return "The page shows no change, but a request left. Check before you repeat it."
    if evidence.pending or near_timer(evidence):
        return "Nothing has changed yet, and the page is still working. Use browse_wait_for."
    if evidence.flashed:
        return "The page changed and then changed back."
    if evidence.restyled:
        return "Only styling changed. A screenshot shows whether that was the effect."
    return "The input arrived, and the outline did not change."
