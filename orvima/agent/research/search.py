"""Tells a search engine's block page from its results. Pure."""

import re
from urllib.parse import urlsplit

from orvima.urls import origin_of, same_domain, site_of

# DuckDuckGo's block page has 202.
_BLOCK_STATUSES = (202, 401, 403, 418, 429)
_BLOCK_PATH = re.compile(r"/sorry\b|captcha|/anomaly|/challenge\b|/blocked\b", re.IGNORECASE)
_BLOCK_WORDS = re.compile(
    r"captcha|\bbots? use\b|(not|aren.t|are you) an? (ro)?bot\b|(you are|you.re|are you|by) (a )?human"
    r"|(unusual|suspicious|automated) (traffic|activity|quer|request)|(complete|solve) (the|this) (\w+ )?challenge"
    r"|checking your browser|just a moment|too many requests|access denied|(have|has) been blocked"
    r"|kein roboter|pas un robot|(eres|soy|é|sei) um? ?n? robot?|не робот|ロボットでは|人机验证|安全验证",
    re.IGNORECASE,
)
_ABOUT_BLOCKING = re.compile(r"captcha|bot|human|traffic|challenge|block|denied|request|cloudflare", re.IGNORECASE)
_LINK = re.compile(r"\]\((https?://[^()\s]+)\)")
# An engine's own address that leads to a result.
_REDIRECT = re.compile(r"[?&]\w+=(?:https?(?::|%3A)|a1aHR0)", re.IGNORECASE)
_RESULTS = 4
_LONGEST_BLOCK_PAGE = 2500


def has_results(url: str, markdown: str) -> bool:
    """Whether the page links to more pages elsewhere than a block page does."""
    links = set(_LINK.findall(markdown))
    return sum(not same_domain(link, url) or bool(_REDIRECT.search(link)) for link in links) >= _RESULTS


def is_block_page(query: str, asked: str, url: str, status: int | None, text: str) -> bool:
    """Judge a page on which `has_results` found none. `asked` is the search's address, and `url` where it led."""
    path = urlsplit(url).path
    if status in _BLOCK_STATUSES or (path != urlsplit(asked).path and _BLOCK_PATH.search(path)):
        return True
    # A page repeats the query, and a site's own search shows its own pages, which may be about anything.
    text = re.sub(re.escape(query), "", text, flags=re.IGNORECASE)
    if len(text) > _LONGEST_BLOCK_PAGE or (_ABOUT_BLOCKING.search(query) and "link " in text):
        return False
    return bool(_BLOCK_WORDS.search(text))


def block_advice(search_url: str) -> str:
    return (
        f"The search engine (`{site_of(search_url)}`) blocked the search: it showed a check for bots, not results. "
        "Name the pages to read with `--url`, give another engine with `--search` or `ORVIMA_SEARCH_URL`, or pass its "
        f"check yourself with `orvima login {origin_of(search_url)}` and try again."
    )
