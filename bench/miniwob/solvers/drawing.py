"""Tasks that are played by coordinates, read from a screenshot."""

from bench.miniwob.sight import centroid, points_where
from bench.miniwob.solvers import solves

ABOVE_BUTTON = (4, 54, 152, 175)


def coloured_dot(picture):
    return centroid(points_where(picture, lambda *colour: max(colour) - min(colour) > 70))


@solves("draw-line")
def draw_line(player):
    x, y = coloured_dot(player.picture())
    dx, dy = (20, 0) if "horizontal" in player.instruction else (0, 20)
    player.drag(x=x - dx, y=y - dy, to_x=x + dx, to_y=y + dy)
    player.push()


@solves("circle-center")
def click_centre(player):
    xs, ys = zip(*points_where(player.picture(), lambda *colour: max(colour) < 170, ABOVE_BUTTON), strict=True)
    radius = (max(xs) - min(xs)) / 2  # The button may hide the bottom of the circle.
    player.click_at(x=min(xs) + radius, y=min(ys) + radius)
    player.push()
