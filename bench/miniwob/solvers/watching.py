"""Tasks that move by themselves, followed by one screenshot after another."""

import math
import time
from contextlib import suppress
from itertools import groupby

from bench.miniwob.player import Refused
from bench.miniwob.sight import STAGE, patch_of
from bench.miniwob.solvers import solves
from bench.miniwob.solvers.blobs import blobs, is_dark

WIDTH, HEIGHT = STAGE[2:]


@solves("simon-says")
def repeat_flashes(player):
    # The flashes start at once and are brief, so film first and look afterwards.
    film, start = [], time.monotonic()
    while (frame_start := time.monotonic()) < start + 3.6:
        film.append(player.picture().crop((0, 0, WIDTH, HEIGHT)))
        time.sleep(max(0, frame_start + 0.03 - time.monotonic()))
    buttons, lit = player.look().all("button"), [None] * len(film)
    for button in buttons:
        middle = patch_of(player, button).centre
        for at, frame in enumerate(film):
            if sum(frame.getpixel(middle)) > sum(film[-1].getpixel(middle)) + 40:
                lit[at] = button
    for button, _ in groupby(lit):
        if button:
            player.click(button)


@solves("moving-items")
def catch_circles(player):
    area = player.screenshot(player.look().one("clickable"))
    left, top = math.ceil(area["x"]), math.ceil(area["y"])
    box = left, top, min(left + area["width"], WIDTH) - 1, min(top + area["height"], HEIGHT) - 1
    last_seen = time.monotonic()
    while time.monotonic() - last_seen < 3.5:  # Long enough for the round to end after the last circle.
        circles = blobs(player.picture(), is_dark, box, least=60)
        if not circles:
            player.wait(ms=30)
            continue
        # Circles come in from the sides, and the front of one stays under it the longest.
        circle = max(circles, key=lambda each: each.area)
        x, y = circle.centre
        with suppress(Refused):
            player.click_at(x=circle.right - 3 if x < WIDTH / 2 else circle.left + 3, y=y)
        last_seen = time.monotonic()
