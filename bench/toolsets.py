"""Times the other toolsets through MCP, HTTP and `orvima call`: `python -m bench.toolsets`.

Tools that wait on a service, a microphone or a reviewed recipe are left out.
"""

import io
import statistics
import tempfile
import time
import wave
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from bench.tools import Command, Http, Mcp, door_of, print_table
from tests.support.site import Site

REPEATS = 3


def picture(scale, label):
    """With `scale` times the area, and so the words, of a small window."""
    image = np.full((round(360 * scale**0.5), round(640 * scale**0.5), 3), 255, np.uint8)
    for y in range(40, image.shape[0], 40):
        for x in range(20, image.shape[1] - 600, 640):
            cv2.putText(image, f"{label} {y + x} was sent to the warehouse", (x, y), cv2.FONT_HERSHEY_DUPLEX, 0.7, 0)
    return image


def inputs(folder, scale):
    paths = [str(folder / f"{scale}-{name}") for name in ("page.png", "part.png", "film.mp4")]
    cv2.imwrite(paths[0], page := picture(scale, "Order"))
    cv2.imwrite(paths[1], page[60:90, 15:180])
    film = cv2.VideoWriter(paths[2], cv2.VideoWriter.fourcc(*"mp4v"), 10, (640, 360))
    slides = [picture(1, "Order"), 255 - picture(1, "Parcel")]
    for frame in range(60 * scale):
        film.write(slides[frame // 30 % 2])
    film.release()
    return paths


def silence():
    with io.BytesIO() as data:
        with wave.open(data, "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(b"\x80" * 80_000)
        return data.getvalue()


def calls(folder, scale, number):
    image, part, film = inputs(folder, scale)
    image, film = {"image_path": image}, {"video_path": film}
    terms = " + ".join(f"{power + number}x^{power}" for power in range(1, 3 * scale))
    action = {"tool": "browse_click", "args": {"selector": "button"}}
    return {
        "gate_classify": action,
        "gate_describe_action": action,
        "gate_risk_concepts": {"text": "Pay now and delete the account. " * 5 * scale},
        "goal_list_recipes": {},
        "vision_ocr": image,
        "vision_ocr_region": image | {"x": 0, "y": 0, "width": 640, "height": 100},
        "vision_find_text": image | {"query": "warehouse"},
        "vision_compare_ocr": image,
        "vision_ocr_screenshot": {},
        "vision_describe": image,
        "vision_match_template": image | {"template_path": part},
        "vision_detect_faces": image,
        "vision_video_frames": film,
        "vision_video_ocr": film,
        "vision_video_scene_changes": film,
        "math_solve": {"expression": f"x^{2 if scale == 1 else 20} = {number + 2}"},
        "math_simplify": {"expression": f"({terms}) / x"},
        "math_derivative": {"expression": terms},
        "math_integral": {"expression": terms},
        "math_plot_data": {"expression": terms},
        "unit_convert": {"value": number, "from_unit": "mi/h", "to_unit": "m/s"},
        "science_constants": {"name": "speed of light"},
        "voice_list_styles": {},
        "voice_set_style": {"style": "calm"},
        "media_control": {"action": "seek", "value": number + 1},
    }


def measure(door, url, folder, scale):
    door.call("browse_navigate", {"url": url})
    samples = defaultdict(list)
    for number in range(REPEATS):
        for tool, args in calls(folder, scale, number).items():
            began = time.perf_counter()
            reply = door.call(tool, args)
            samples[tool].append((time.perf_counter() - began) * 1000)
            assert reply["ok"], (tool, reply)
    return samples


def main():
    cases = {"MCP": (Mcp, 1), "HTTP": (Http, 1), "`call`": (Command, 1), "MCP, ten times the input": (Mcp, 10)}
    with tempfile.TemporaryDirectory() as scratch, closing(Site()) as site:
        sound = site.route("/sound.wav", silence(), headers={"Content-Type": "audio/wav", "Accept-Ranges": "bytes"})
        url = site.page(f"<h1>Your order</h1><button>Pay now</button><audio controls src={sound}></audio>")
        columns = {}
        for title, (kind, scale) in cases.items():
            with door_of(kind, scratch) as door:
                samples = measure(door, url, Path(scratch), scale)
            columns[title] = {tool: statistics.median(times) for tool, times in samples.items()}
            columns.setdefault("MCP, first use", {tool: times[0] for tool, times in samples.items()})
    print_table(samples, columns)


if __name__ == "__main__":
    main()
