import pytest

from tests.agent.test_research import articles, reader, start
from tests.support.endpoint import call, finish

BLOCKS = {
    "duckduckgo": (202, "<title>DuckDuckGo</title><p>Unfortunately, bots use DuckDuckGo too.<p>Select all ducks."),
    "in another language": (202, "<p>Valitse kaikki ankat."),
    "google": (429, "<p>Our systems have detected unusual traffic from your computer network."),
    "bing": (200, "<a href=/>Images</a><h1>One last step</h1><p>Please solve the challenge below to continue"),
    "cloudflare": (200, "<title>Just a moment...</title><p>Verify you are human. <a href=/privacy>Privacy</a>"),
}
RESULTS = {
    "nothing found": ("heavy parts", "<p>No results found for heavy parts."),
    "a site's own pages about the subject": ("captcha tips", "<a href=/a>Verify you are human: a guide</a>"),
    "results that quote a block page": (
        "google error",
        "".join(f"<p><a href=/l?uddg=http%3A%2F%2Flocalhost%2F{i}>Unusual traffic? Solve the captcha</a>" for i in range(5)),
    ),
}  # fmt: skip


def searching(endpoint, *queries):
    endpoint.answer = lambda request: call("split", queries=queries) if request.tools == ["split"] else finish("")


@pytest.mark.parametrize("engine", BLOCKS)
def test_a_block_page_ends_the_research_with_what_to_do(agent, endpoint, site, engine):
    status, html = BLOCKS[engine]
    searching(endpoint, "light", "heavy", "heavier")
    outcome = start(agent, tabs=1, search=site.page(html, path="/search", status=status) + "?q={query}").result(200)
    assert (outcome.ok, outcome.code) == (False, "blocked")
    assert all(each in outcome.answer for each in ("--url", "ORVIMA_SEARCH_URL", "orvima login"))
    assert (len(site.requests("GET", "/search")), len(endpoint.requests)) == (1, 1)


@pytest.mark.parametrize("case", RESULTS)
def test_results_are_not_taken_for_a_block_page(agent, endpoint, site, case):
    query, html = RESULTS[case]
    searching(endpoint, query)
    outcome = start(agent, tabs=1, search=site.page(html, path="/search") + "?q={query}").result(200)
    assert "blocked" not in outcome.answer and len(endpoint.requests) == 2


def test_what_was_found_before_a_block_is_reported_with_it(agent, endpoint, site):
    search = site.page(BLOCKS["duckduckgo"][1], path="/search", status=202) + "?q={query}"
    endpoint.script(lambda request: [reader(request)[0], call("search", query="more")], finish())
    outcome = start(agent, urls=articles(site, 1), search=search).result(200)
    assert outcome.ok and "> Part 0 weighs 00 kg" in outcome.answer and "`ORVIMA_SEARCH_URL`" in outcome.answer
