"""`browse_extract` gives an article alone, keeps what matters on any other page, and says what it left out."""

from pathlib import Path

import pytest

ARTICLE = '<meta property="og:type" content="article">'
NEWS = '<script type="application/ld+json">{"@type": "NewsArticle"}</script>'
MENU = "<header><nav><a href=/>Home</a> <a href=/world>World</a></nav></header>"
FOOTER = "<footer>All rights reserved. <a href=/terms>Terms</a></footer>"


def prose(topic, count=4):
    sentence = "tells of the harbour, of its boats, and of the people who have worked there for many years."
    return "".join(f"<p>{topic} {number} {sentence} It {sentence}</p>" for number in range(count))


def post(author, text, kind="entry"):
    return f"""<div class={kind}><div class=meta><a href=/{author}>{author}</a> 3 May</div>
        <div class=text>{text}</div></div>"""


STORY = f"""{MENU}<div class="page has-sidebar"><h1>Harbour reopens</h1><div class=share-bar>Share this story</div>
    <div class=story><div class=part>{prose("Opening")}<h2>Figures</h2><ul><li>Nine boats<li>Two cranes</ul>
    <figure><img alt=Boats><figcaption>Photo by the agency</figcaption></figure>
    <p><a href=/other>Read our other story about the airport</a></p></div><div class=ad-slot>Advertisement</div>
    <div class=part>{prose("Closing", 1)}<table><tr><th>Year<th>Boats<tr><td>2020<td>4</table></div></div>
    <div class=sidebar><h3>Most read</h3>{prose("Teaser", 2)}</div>
    <div id=comments>{post("ann", prose("Comment", 8))}</div></div>{FOOTER}"""


@pytest.mark.parametrize("form", ["markdown", "text"])
def test_an_article_comes_alone_with_the_way_to_the_rest(web, form):
    web.open(ARTICLE + STORY)
    reply = web.extract(format=form)
    text = reply[form]
    assert text.startswith("# Harbour reopens" if form == "markdown" else "Harbour reopens")
    assert all(words in text for words in ("Opening 0", "Opening 3", "Figures", "- Two cranes", "Closing 0", "2020"))
    around = ("World", "Share this", "Photo by", "airport", "Advertisement", "Teaser", "Comment", "All rights")
    assert [words for words in around if words in text] == []
    assert "comments" in reply["note"] and "selector body" in reply["note"]
    whole = web.extract(format=form, selector="body")
    assert all(words in whole[form] for words in around) and "note" not in whole


def test_an_article_is_paged_and_read_in_parallel_as_the_same_lines(web, site):
    web.open(ARTICLE + STORY)
    whole, lines, cursor = web.extract()["markdown"], [], None
    while True:
        reply = web.extract(max_chars=500, cursor=cursor)
        lines += reply["markdown"].split()
        if not (cursor := reply.get("cursor")):
            break
    assert lines == whole.split()
    [page] = web.read_many(urls=[reply["url"]])["pages"]
    assert page["markdown"] == whole and "open its URL" in page["note"]


def test_a_heading_that_the_title_has_is_not_repeated_but_is_saved(web):
    web.open(f"<title>Harbour reopens</title>{ARTICLE}{STORY}")
    reply = web.extract()
    assert reply["title"] == "Harbour reopens" and reply["markdown"].startswith("Opening 0")
    assert Path(web.extract(save_as="story")["path"]).read_text() == f"# Harbour reopens\n\n{reply['markdown']}\n"


def test_an_article_needs_no_metadata(web):
    web.open(f"""{MENU}<div><a href=/a>Sport</a> <a href=/b>Weather</a></div><article><h1>Harbour</h1>{prose("Opening")}
        </article><aside>{prose("Teaser", 1)}</aside>{FOOTER}""")
    text = web.extract()["markdown"]
    assert "Opening 3" in text and not any(words in text for words in ("Sport", "Teaser", "All rights"))


def published(text, top=""):
    """A page that no tag, class or metadata describes."""
    cards = "".join(f"<div><h3><a href=/{n}>Another story, number {n}</a></h3><p>Teaser of it.</div>" for n in range(4))
    return f"""<title>Harbour reopens - The Post</title><div><a href=/a>Sport</a> {top}</div>
        <div><div><h2>Harbour reopens</h2><p>3 May 2027</p><div>{text}</div></div><div class=a>{cards}</div></div>
        <div>Printed in Leith. <a href=https://www.facebook.com/post>Facebook</a></div>
        <div id=comments>{post("ann", "Good news.")}</div>"""


def test_an_article_is_known_by_its_shape_and_keeps_its_replies(web):
    web.open(published(prose("Opening", 6)))
    reply = web.extract()
    assert all(words in reply["markdown"] for words in ("3 May 2027", "Opening 0", "Opening 5", "Good news."))
    assert [words for words in ("Sport", "Teaser", "Leith") if words in reply["markdown"]] == []
    assert "selector body" in reply["note"]


def test_a_page_of_that_shape_is_whole_for_a_user_who_is_signed_in(web):
    web.open(published(prose("Opening", 6), top="<button>Sign out</button>"))
    assert all(words in web.extract()["markdown"] for words in ("Sport", "Opening 5", "Teaser", "Leith"))


def test_a_caption_is_known_by_its_picture_and_a_price_keeps_its_name(web):
    web.open(f"""{NEWS}<h1>Harbour</h1><div>{prose("Opening", 6)}<div><img alt=""><p>Boats at dawn, by Ann.</div>
        <div><a href=/rope>A rope of thirty metres</a></div><p>$19.00</p>{prose("Closing", 1)}</div>""")
    text = web.extract()["markdown"]
    assert "A rope of thirty metres" in text and "Closing 0" in text and "dawn" not in text


PAGES = {
    "thread": (
        f"<h1>Boat leaks</h1>{post('ann', prose('Question', 6))}{post('bob', 'Try tar.')}{post('cy', '<p>It worked.')}",
        ["ann", "Question 5", "bob", "Try tar.", "It worked."],
    ),
    "answers": (
        f"<h1>Why?</h1>{post('ann', prose('Question', 6))}<div id=answers>{post('bob', 'Because.', 'entry')}</div>",
        ["ann", "bob", "Because."],
    ),
    "signed below": (
        "".join(
            f"<div class=entry><div class=text>{text}</div><div class=author>{name}</div></div>"
            for name, text in (("ann", prose("Question", 6)), ("bob", "Because."))
        ),
        ["ann", "bob", "Because."],
    ),
    "listing": (
        "".join(f"<article><h2><a href=/{n}>Story {n}</a></h2><div class=text>{prose('Teaser', 1 + n)}</div></article>" for n in range(3)),
        ["Story 0", "Story 1", "Story 2"],
    ),
    "blog": (
        "<h1>Diary</h1>"
        + "".join(f"<article class=post-{n}><h2><a href=/{n}>Day {n}</a></h2><div class=text>{text}</div></article>"
            for n, text in enumerate([prose("Walk", 6), "<p>It rained.", "<p>It snowed."])),
        ["Day 0", "Walk 5", "Day 1", "It rained.", "It snowed."],
    ),
    "contents": (
        f"<div><h1>Manual</h1>{prose('About', 3)}<ul>"
        + "".join(f"<li><a href=/{n}>The chapter with the number {n}</a>" for n in range(30))
        + "</ul></div>",
        ["About 0", "number 0", "number 29"],
    ),
    "results": (
        f"<main><div class=intro>{prose('About', 2)}</div><div>"
        + "".join(f"<div><a href=/{n}>The result with the number {n}</a></div>" for n in range(20))
        + "</div></main>",
        ["About 0", "number 0", "number 19"],
    ),
    "product": (
        f"""<h1>Anvil</h1><aside><p>$49.00<p>In stock<p><button>Add to basket</button></aside>
        <div class=description>{prose("Detail", 6)}</div><table><tr><th>Weight<td>50 kg</table>""",
        ["Anvil", "$49.00", "In stock", "Add to basket", "Detail 5", "50 kg"],
    ),
    "manual": (
        f"""<div class=body><section id=intro><h1>Sessions</h1>{prose("Intro")}<pre>session.get()</pre>
        <aside class=warning>Never share one.</aside><aside class=callout>It ends at noon.</aside>
        <section id=cookies><h2>Cookies</h2><p>Set them first.</section>
        <section id=comments><h2>Comments</h2><p>They start with a hash.<ul><li><a href=/api>The full reference of the API</a></ul>
        </section></section></div>""",
        ["session.get()", "Never share one.", "It ends at noon.", "Set them first.", "They start with a hash.", "full reference"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("metadata", ["", ARTICLE], ids=["plain", "called an article"])
@pytest.mark.parametrize("kind", PAGES)
def test_other_pages_keep_all_that_matters(web, kind, metadata):
    html, wanted = PAGES[kind]
    web.open(metadata + MENU + html + FOOTER)
    reply = web.extract()
    assert [words for words in wanted if words not in reply["markdown"]] == []
    assert "World" not in reply["markdown"] and "selector body" in reply["note"]


def test_an_app_keeps_what_stands_beside_its_main_part(web):
    web.open(f"""{MENU}<div role=alert>Payment failed</div><main><h1>Ticket 7</h1><div>{prose("Report", 6)}</div>
        <p>Opened by Ann</main><aside>Assignee: Bob</aside><dialog open>Unsaved changes</dialog>{FOOTER}""")
    text = web.extract()["markdown"]
    assert all(words in text for words in ("Payment failed", "Report 5", "Opened by Ann", "Assignee: Bob", "Unsaved"))
