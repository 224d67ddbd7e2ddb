"""Tasks that are played by coordinates, read from a screenshot."""

import math
import time

from PIL import ImageFilter

from bench.miniwob.sight import centroid, points_where
from bench.miniwob.solvers import solves

ABOVE_BUTTON = (4, 54, 152, 175)
# These pages draw their dot this far below and to the right of a click.
SKEW = 2


def coloured_dot(picture):
    return centroid(points_where(picture, lambda *colour: max(colour) - min(colour) > 70))


@solves("draw-line")
def draw_line(player):
    x, y = coloured_dot(player.picture())
    dx, dy = (1, 0) if "horizontal" in player.instruction else (0, 1)
    # The task wants a long stroke, with a sample close to the dot's top left corner.
    start, near, end = ([x + dx * distance, y + dy * distance] for distance in (-25, -4, 65))
    player.drag(x=start[0], y=start[1], via=[near], to_x=end[0], to_y=end[1])
    player.push()


@solves("circle-center")
def click_centre(player):
    xs, ys = zip(*points_where(player.picture(), lambda *colour: max(colour) < 170, ABOVE_BUTTON), strict=True)
    radius = (max(xs) - min(xs)) / 2  # The button may hide the bottom of the circle.
    player.click_at(x=min(xs) + radius - SKEW, y=min(ys) + radius - SKEW)
    player.push()


@solves("draw-circle")
def draw_circle(player):
    x, y = coloured_dot(player.picture())
    ring = [[x + 20 * math.cos(math.tau * step / 24), y + 20 * math.sin(math.tau * step / 24)] for step in range(24)]
    player.drag(x=x + 20, y=y, via=ring[1:], to_x=x + 20, to_y=y)
    player.push()


@solves("bisect-angle")
def bisect_angle(player):
    picture = player.picture()
    vertex = complex(*coloured_dot(picture))
    # Eroding the dark parts leaves the dots and removes the lines.
    dots = points_where(picture.filter(ImageFilter.MaxFilter(3)), lambda *colour: max(colour) < 50, (0, 54, 152, 180))
    ends = [dot for dot in dots if abs(complex(*dot) - vertex) > 20]
    sides = [[dot for dot in ends if (math.dist(dot, ends[0]) < 20) == near] for near in (True, False)]
    a, b = (complex(*centroid(side)) - vertex for side in sides)
    point = vertex + (a * abs(b) + b * abs(a)) / (abs(a) + abs(b))  # Where the bisector meets the opposite side.
    player.click_at(x=point.real - SKEW, y=point.imag - SKEW)
    player.push()


@solves("chase-circle")
def chase_circle(player):
    end = time.monotonic() + 10.5
    while time.monotonic() < end:
        x, y = centroid(points_where(player.picture(), lambda *colour: max(colour) < 40))
        player.hover(x=x, y=y)
