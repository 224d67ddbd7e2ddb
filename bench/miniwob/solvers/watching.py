"""Tasks that move by themselves, followed by one screenshot after another."""

import math
import time

from bench.miniwob.solvers import solves
from bench.miniwob.solvers.blobs import blobs, is_dark


@solves("simon-says")
def repeat_flashes(player):
    buttons = player.look().all("button")
    resting = player.picture()
    # The buttons are the four coloured squares, in reading order.
    squares = blobs(resting, lambda rgb: max(rgb) - min(rgb) > 60, least=500)
    points = sorted((tuple(map(int, each.centre)) for each in squares), key=lambda xy: (xy[1] // 25, xy[0]))
    frames, last_change = [], time.monotonic()
    while time.monotonic() - last_change < 1.2:
        image = player.picture()
        frame = [sum(image.getpixel(point)) for point in points]
        if not frames or math.dist(frame, frames[-1]) > 40:
            frames.append(frame)
            last_change = time.monotonic()
    dimmest = [min(levels) for levels in zip(*frames, strict=True)]
    for frame in frames:
        for button, level, rest in zip(buttons, frame, dimmest, strict=True):
            if level - rest > 40:
                player.click(button)


@solves("moving-items")
def catch_circles(player):
    area = player.screenshot(player.look().one("clickable"))
    left, top = math.ceil(area["x"]), math.ceil(area["y"])
    box = left, top, left + area["width"] - 1, top + area["height"] - 1
    last_seen = time.monotonic()
    while time.monotonic() - last_seen < 3.5:  # Long enough for the round to end after the last circle.
        # A miss costs points, so only a circle that is well in view is worth a click.
        circles = [each for each in blobs(player.picture(), is_dark, box, least=60) if 28 <= each.size[0] <= 38]
        if circles:
            x, y = circles[0].centre
            player.click_at(x=x, y=y)
            last_seen = time.monotonic()
        else:
            player.wait(ms=40)
