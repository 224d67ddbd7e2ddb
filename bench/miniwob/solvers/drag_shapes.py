"""Dragging drawn shapes to places that only a screenshot shows."""

import math
import re

from bench.miniwob.sight import STAGE, centroid, patch_of
from bench.miniwob.solvers import solves
from bench.miniwob.solvers.colours import words_for


@solves("drag-circle", "drag-single-shape")
def drag_in_direction(player):
    (direction,) = player.asked(r"(\w+) then press")
    dx, dy = {"left": (-20, 0), "right": (20, 0), "up": (0, -20), "down": (0, 20)}[direction]
    shape = player.look().one("clickable")
    x, y = patch_of(player, shape).centre
    player.drag(shape, to_x=x + dx, to_y=y + dy)
    player.push()


def box_centres(picture):
    """The centres of the black frames, from left to right, found by their long top and bottom edges."""
    stage = picture.crop(STAGE).convert("L").point(lambda level: ord("#" if level < 70 else " "))
    rows = re.findall(b"." * stage.width, stage.tobytes())
    edges = [(sum(run.span()) / 2, STAGE[1] + y) for y, row in enumerate(rows) for run in re.finditer(b"#{60,}", row)]
    left = min(edges)[0]
    groups = [edge for edge in edges if edge[0] < left + 40], [edge for edge in edges if edge[0] >= left + 40]
    return [centroid(group) for group in groups if group]


@solves("drag-shapes", "drag-shapes-2")
def sort_shapes(player):
    wanted = set(player.asked(r"Drag all (.*)s into")[0].split())
    boxes = box_centres(player.picture())
    # Look at them all first, since they will lie on each other.
    places = {shape: 0 if wanted <= words_for(player, shape) else 1 for shape in player.look().all("clickable")}
    for shape, place in places.items():
        if place < len(boxes):
            player.drag(shape, to_x=boxes[place][0], to_y=boxes[place][1])
    player.push()


@solves("drag-cube")
def turn_cube(player):
    faces = {number: player.find(text=number).outline.all("text")[-1] for number in "123456"}
    for _ in range(20):
        seen = {number: patch_of(player, face) for number, face in faces.items()}
        x, y = centroid([patch.centre for patch in seen.values()])
        wanted = seen[player.quoted[0]]
        dx, dy = x - wanted.centre[0], y - wanted.centre[1]
        # Perspective makes the face in front the largest.
        if math.hypot(dx, dy) < 18 and wanted is max(seen.values(), key=lambda patch: math.prod(patch.image.size)):
            break
        pull = 20 / max(math.hypot(dx, dy), 1)
        player.hover(x=x, y=y)  # The cube would count a jump of the pointer as part of the drag.
        player.drag(x=x, y=y, to_x=x + dx * pull, to_y=y + dy * pull)
        player.wait(ms=500)  # The cube keeps turning after the drag.
    player.push()
