"""Tasks that name a colour, a size or a shape, which only a screenshot shows."""

import math

from PIL import ImageColor

from bench.miniwob.sight import centroid, filled_shape, ink_colour, mean_colour, middle, points_where
from bench.miniwob.solvers import solves

INKS = ("red", "green", "blue", "aqua", "black", "magenta", "yellow")


def words_for(player, item):
    """Every word that fits one glyph or shape."""
    image = player.screenshot(item, format="png").image  # JPEG washes the colour out of a small glyph.
    colour = ink_colour(middle(image, 16), INKS)  # A glyph's box reaches into its neighbours.
    if len(item.name) == 1:
        kind = {item.name, "digit" if item.name.isdigit() else "letter"}
    else:
        kind = {filled_shape(image, colour), "shape"}
    return {"item", "large" if image.height > 15 else "small", colour, *kind}


def matching(player, description):
    wanted = set(description.split())
    return (item for item in player.look().all("clickable") if wanted <= words_for(player, item))


@solves("click-shape")
def click_shape(player):
    player.click(next(matching(player, *player.asked(r"Click on a (.*)"))))


@solves("count-shape")
def count_shapes(player):
    player.push(str(len(list(matching(player, *player.asked(r"How many (.*)s are there"))))))


@solves("click-color")
def click_colour(player):
    wanted = ImageColor.getrgb(*player.asked(r"the (\w+) colored"))
    boxes = player.look().all("clickable")[-4:]  # A swatch in the instruction comes first.
    player.click(min(boxes, key=lambda box: math.dist(wanted, mean_colour(middle(player.picture(box), 20)))))


@solves("click-shades")
def click_shades(player):
    channel = ("red", "green", "blue").index(*player.asked(r"shades of (\w+)"))
    for swatch in player.look().all("clickable"):
        colour = mean_colour(player.picture(swatch))
        if colour[channel] == max(colour):
            player.click(swatch)
    player.push()


@solves("count-sides")
def count_sides(player):
    image = player.picture(player.look().one("canvas"))
    line = points_where(image, lambda *colour: max(colour) < 128, (0, 0, *image.size))
    x, y = centroid(line)
    spokes = [complex(px - x, py - y) for px, py in line]
    mean = sum(map(abs, spokes)) / len(spokes)

    # Round a polygon, the distance from the centre rises and falls once for each side.
    def ripple(sides):
        return abs(sum((abs(spoke) - mean) * (spoke / abs(spoke)) ** sides for spoke in spokes))

    player.click(max(player.look().all("button"), key=lambda button: ripple(int(button.name))))
