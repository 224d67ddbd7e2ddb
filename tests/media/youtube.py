"""A stand-in for YouTube, in the shapes that yt-dlp's extractors read."""

import json

VIDEO = "aqz-KE-bpKQ"
_JSON = {"Content-Type": "application/json"}


def json3(*lines):
    events = [{"tStartMs": 0, "dDurationMs": 9_000_000, "id": 1}]
    for number, line in enumerate(lines):
        first, *rest = line.split(" ")
        words = [{"utf8": first}, *({"utf8": f" {word}", "tOffsetMs": 100} for word in rest)]
        events.append({"tStartMs": number * 4000, "dDurationMs": 7000, "wWinId": 1, "segs": words})
        events.append({"tStartMs": number * 4000 + 3990, "wWinId": 1, "aAppend": 1, "segs": [{"utf8": "\n"}]})
    return json.dumps({"wireMagic": "pb3", "events": events})


def publish(site, tracks, playability=None):
    """`tracks` has each track's lines by its id: ".en" for a person's English, "a.en" for the machine's."""
    captions = []
    for vss, lines in tracks.items():
        code = vss.partition(".")[2]
        site.route(f"/api/timedtext/{vss}", json3(*lines) if lines else "", headers=_JSON)
        captions.append(
            {"baseUrl": f"https://www.youtube.com/api/timedtext/{vss}?v={VIDEO}&lang={code}", "vssId": vss, "languageCode": code}
            | {"name": {"simpleText": code}, "isTranslatable": True} | ({"kind": "asr"} if vss.startswith("a") else {})
        )  # fmt: skip
    player = {"playabilityStatus": playability or {"status": "OK"}}
    player["videoDetails"] = {"videoId": VIDEO, "title": "Bunny", "lengthSeconds": "635"}
    if not playability:
        sound = {
            "itag": 140,
            "url": "https://www.youtube.com/videoplayback",
            "mimeType": 'audio/mp4; codecs="mp4a.40.2"',
        }
        player["streamingData"] = {"adaptiveFormats": [sound]}
        player["captions"] = {"playerCaptionsTracklistRenderer": {"captionTracks": captions}}
    site.route("/watch", f"<script>var ytInitialPlayerResponse = {json.dumps(player)};</script>")
    site.route("/youtubei/v1/player", json.dumps(player), headers=_JSON)
    site.route("/youtubei/v1/next", json.dumps({"contents": {"twoColumnWatchNextResults": {}}}), headers=_JSON)


def _results(site, contents):
    site.route("/", "<title>YouTube</title>")
    site.route("/youtubei/v1/search", json.dumps({"contents": contents}), headers=_JSON)


def find_videos(site, titles):
    videos = [
        {"videoRenderer": {
            "videoId": f"video{number:06}", "title": {"runs": [{"text": title}]}, "lengthText": {"simpleText": "1:02:03"},
            "ownerText": {"runs": [{"text": "Blender"}]}, "viewCountText": {"simpleText": "1,234 views"},
        }}
        for number, title in enumerate(titles)
    ]  # fmt: skip
    sections = {"sectionListRenderer": {"contents": [{"itemSectionRenderer": {"contents": videos}}]}}
    _results(site, {"twoColumnSearchResultsRenderer": {"primaryContents": sections}})


def find_songs(site, titles):
    songs = [
        {"musicResponsiveListItemRenderer": {
            "playlistItemData": {"videoId": f"song{number:07}"},
            "flexColumns": [{"musicResponsiveListItemFlexColumnRenderer": {"text": {"runs": [{"text": title}]}}}],
        }}
        for number, title in enumerate(titles)
    ]  # fmt: skip
    sections = {"sectionListRenderer": {"contents": [{"musicShelfRenderer": {"contents": songs}}]}}
    _results(site, {"tabbedSearchResultsRenderer": {"tabs": [{"tabRenderer": {"content": sections}}]}})
