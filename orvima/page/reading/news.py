"""Tabs and downloads that a page has set off, told once in the next reply."""

from orvima.cdp.downloads import Download
from orvima.errors import Reply
from orvima.page.state.page import Page
from orvima.redact import shown_url


def take_news(page: Page) -> Reply:
    targets = page.browser.targets
    tabs = [
        {"tab": tab_id, "url": shown_url(page.url_of_popup(target) or page.popup_url or "about:blank")}
        for target, tab_id in page.popups.items()
        if target in targets
    ]
    downloads = [_told(download) for download in page.downloads]
    page.popups = {}
    page.downloads = [download for download in page.downloads if download.state == "running"]
    return {"new_tabs": tabs, "downloads": downloads}


def _told(download: Download) -> Reply:
    if download.state == "saved" and download.path:
        return {"name": download.path.name, "path": str(download.path), "size": download.size}
    state = "still downloading" if download.state == "running" else f"failed: {download.problem}"
    return {"name": download.name, "state": state}
