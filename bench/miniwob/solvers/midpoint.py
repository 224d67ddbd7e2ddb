"""The point halfway between two dots."""

from bench.miniwob.sight import centroid
from bench.miniwob.solvers import solves
from bench.miniwob.solvers.blobs import blobs, is_dark


@solves("find-midpoint")
def click_midpoint(player):
    dots = [each.centre for each in blobs(player.picture(), is_dark, least=25) if max(each.size) < 10]
    x, y = centroid([(round(x), round(y)) for x, y in dots])
    # The page measures a click from the corner of its own area, which the drawing is 2 pixels inside.
    player.click_at(x=x - 2, y=y - 2)
    player.push()
