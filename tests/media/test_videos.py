import json
import select
import socket

from hypothesis import given
from hypothesis import strategies as st

from orvima.tools.media.captions import clock, transcript
from tests.media import youtube

WATCH = f"https://youtu.be/{youtube.VIDEO}?t=3"
LINE = st.lists(st.sampled_from(["no", "yes", "go", "ça", "2"]), min_size=1, max_size=3).map(" ".join)


def test_searches_give_titles_and_urls(media, site):
    youtube.find_videos(site, [f"Part {number}" for number in range(9)])
    reply = media.call("youtube_search", query="a&b #c", count=2)
    first = {"title": "Part 0", "url": "https://www.youtube.com/watch?v=video000000", "channel": "Blender"}
    assert reply["videos"][0] == first | {"length": "1:02:03", "views": 1234}
    assert (len(reply["videos"]), reply["untrusted"]) == (2, True)
    assert json.loads(site.requests("POST", "/youtubei/v1/search")[0][2])["query"] == "a&b #c"

    youtube.find_songs(site, ["Clair de lune"])
    songs = media.call("music_search", query="debussy")["videos"]
    assert songs == [{"title": "Clair de lune", "url": "https://music.youtube.com/watch?v=song0000000"}]
    youtube.find_videos(site, [])
    assert media.call("youtube_search", query="zzz") == {"ok": True, "note": "Nothing was found."}
    site.route("/youtubei/v1/search", "Too many", status=429)
    assert "429" in media.call("youtube_search", query="again")["error"]


def test_a_transcript_is_in_the_language_spoken_or_asked_for(media, site):
    youtube.publish(site, {".en-GB": ["Hello"], ".de": ["Hallo"], "a.de": ["hallo"], ".fr": []})
    spoken = media.call("youtube_transcript", url=youtube.VIDEO)
    assert (spoken["transcript"], spoken["language"], spoken["automatic"]) == ("[0:00] Hallo", "de", False)
    assert media.call("youtube_transcript", url=WATCH, language="EN")["transcript"] == "[0:00] Hello"
    assert "It has: “en-GB, de, fr”" in media.call("youtube_transcript", url=WATCH, language="ja")["error"]
    assert "sent none" in media.call("youtube_transcript", url=WATCH, language="fr")["error"]


def test_a_long_transcript_is_paged_and_fetched_once(media, site):
    youtube.publish(site, {"a.en": [f"line number {number}" for number in range(1000)]})
    pages = [media.call("youtube_transcript", url=WATCH)]
    while "cursor" in pages[-1]:
        pages.append(media.call("youtube_transcript", url=WATCH, cursor=pages[-1]["cursor"]))
    lines = [line for page in pages for line in page["transcript"].splitlines()]
    assert lines == [f"[{clock(number * 4)}] line number {number}" for number in range(1000)]
    assert lines[-1].startswith("[1:06:36]")
    assert max(len(page["transcript"]) for page in pages) <= 8000
    assert pages[0]["automatic"]
    assert len(site.requests("GET", "/api/timedtext/a.en")) == 1


def test_a_video_with_no_captions_says_why(media, site):
    youtube.publish(site, {}, {"status": "LOGIN_REQUIRED", "reason": "This video is private"})
    assert "This video is private" in media.call("youtube_transcript", url=WATCH)["error"]
    assert media.call("youtube_transcript", url=site.page("<p>Words</p>"))["code"] == "not_found"


def test_any_page_with_captions_is_read_within_the_allowed_sites(new_media, site):
    cues = (
        "\ufeffWEBVTT\r\n\r\nNOTE no\r\n\r\nintro\r\n01:02.5 --> 01:04.000 line:1\r\n<v Ann>Fish &amp; <i>chips</i>\r\n"
    )
    page = site.page(f'<video src="/a.mp4"><track srclang="en" src="{site.route("/a.vtt", cues)}"></video>')
    media = new_media("127.0.0.1")
    assert media.call("youtube_transcript", url=page)["transcript"] == "[1:02] Ann: Fish & chips"

    elsewhere = site.page("Other", path="/other", host="localhost")
    redirect = site.route("/go", status=302, headers={"Location": elsewhere})
    media.dispatcher.settings = media.dispatcher.settings._replace(allowed_sites=())  # The session stays confined.
    for url in (elsewhere, redirect, "file:///a.vtt"):
        assert media.call("youtube_transcript", url=url)["code"] == "blocked"
    assert not site.requests("GET", "/other")


def test_a_redirect_to_one_of_orvimas_own_ports_is_not_followed(media, site, runtime):
    with socket.create_server(("127.0.0.1", 0)) as own:
        port = own.getsockname()[1]
        redirect = site.route("/go", status=302, headers={"Location": f"http://127.0.0.1:{port}/"})
        runtime.own_ports.add(port)
        reply = media.call("youtube_transcript", url=redirect)
        runtime.own_ports.remove(port)
        assert reply["code"] == "blocked" and not select.select([own], [], [], 0)[0]


def cue(start, end, *lines):
    stamp = lambda at: f"00:{int(at) // 60:02}:{at % 60:06.3f}"  # noqa: E731
    return "\n".join([f"{stamp(start)} --> {stamp(end)} align:start position:0%", *lines, "", ""])


@given(st.lists(LINE, min_size=2, max_size=20))
def test_rolling_captions_give_each_line_once(lines):
    text = "WEBVTT\nKind: captions\n\n"
    for number, (above, line) in enumerate(zip([" ", *lines], lines, strict=False)):
        first, *rest = line.split()
        text += cue(
            2 * number, 2 * number + 1.99, above, first + "".join(f"<00:00:01.000><c> {word}</c>" for word in rest)
        )
        text += cue(2 * number + 1.99, 2 * number + 2, line, " ")
    assert transcript(text, "vtt") == [f"[{clock(2 * number)}] {line}" for number, line in enumerate(lines)]


def test_what_is_really_repeated_stays():
    said = ["Go!", "Go!", "Go!", "Stop."]
    text = "".join(f"{at}\n{cue(at, at + 1, line)}".replace(".000", ",000") for at, line in enumerate(said))
    assert transcript(text + cue(3, 4, "Stop."), "srt") == [f"[0:0{at}] {line}" for at, line in enumerate(said)]
