"""Which of the user's tabs a session may have, and which one `--attach-tab` names."""

from urllib.parse import unquote

from orvima.cdp.browser import Browser
from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.interception import RequestDecider
from orvima.redact import mask_credentials, shorten

_MOST_LISTED = 50


def candidates(browser: Browser, request_filter: RequestDecider) -> list[Json]:
    """The tabs that a session may take. They come from the browser's list, so that no sleeping tab is woken."""
    return [
        info
        for info in browser.targets.values()
        if info["url"].startswith("http")
        and not request_filter.refusal(info["url"], True)
        and not info.get("subtype")
        and not browser.context_of(info["targetId"])
    ]


def choose(tabs: list[Json], text: str, *, extension: bool) -> Json:
    wanted = text.strip().casefold()

    def names(tab: Json) -> list[str]:
        return [name.casefold() for name in (tab["url"], unquote(tab["url"]), tab["title"])]

    # One tab's whole URL may be the start of another's.
    found = [tab for tab in tabs if tab["url"] == text.strip()]
    found = found or [tab for tab in tabs if any(wanted in name for name in names(tab))]
    if len(found) == 1:
        return found[0]
    quoted = repr(shorten(text, 80))
    if found:
        raise OrvimaError(
            "ambiguous", f"{len(found)} tabs match {quoted}. Give --attach-tab more of one.", candidates=_listed(found)
        )
    fix = "The user shares a tab from the extension's popup" if extension else "Open it, or change --attach-tab"
    raise OrvimaError("not_found", f"No tab has {quoted} in its URL or title. {fix}.", candidates=_listed(tabs))


def _listed(tabs: list[Json]) -> list[Json]:
    listed = [
        {name: shorten(mask_credentials(tab[name][:2000]), 120) for name in ("title", "url")}
        for tab in tabs[:_MOST_LISTED]
    ]
    return listed + [{"more": len(tabs) - _MOST_LISTED}] * (len(tabs) > _MOST_LISTED)
