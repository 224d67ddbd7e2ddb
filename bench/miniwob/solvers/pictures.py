"""Tasks whose question is a still picture."""

from bench.miniwob.sight import INSTRUCTION
from bench.miniwob.solvers import solves
from bench.miniwob.solvers.blobs import blobs, is_blue, is_dark
from bench.miniwob.solvers.entering import answer
from bench.miniwob.solvers.widgets import pick_colour


@solves("visual-addition")
def count_blocks(player):
    # Brightness is what a JPEG keeps sharp, so it is the black borders that part the blocks.
    answer(player, len(blobs(player.picture(), lambda rgb: is_blue(rgb) and rgb[1] > 120, least=40)))


@solves("grid-coordinate")
def grid_point(player):
    across, up = map(int, player.asked(r"\((-?\d+),(-?\d+)\)"))
    dots = [dot.centre for dot in blobs(player.picture(), is_blue)]
    xs, ys = (sorted(axis) for axis in zip(*dots, strict=True))
    middle, step = len(dots) // 2, (xs[-1] - xs[0]) / (len(dots) ** 0.5 - 1)
    player.click_at(x=xs[middle] + across * step, y=ys[middle] - up * step)


@solves("identify-shape")
def identify(player):
    page = player.look()
    figure = page.controls[0]
    if glyph := next((text for text in (figure.name, *page.lines) if len(text) == 1), None):
        player.push("Number" if glyph.isdigit() else "Letter")
        return
    image = player.picture(figure)
    shape = max(blobs(image, lambda rgb: min(rgb) < 128, (0, 0, *image.size)), key=lambda blob: blob.area)
    filled = shape.area / (shape.size[0] * shape.size[1])
    player.push("Rectangle" if filled > 0.9 else "Circle" if filled > 0.66 else "Triangle")


@solves("number-checkboxes")
def copy_pattern(player):
    image, boxes = player.picture(), player.look().all("checkbox")
    frame = max(blobs(image, is_dark), key=lambda blob: blob.area)
    inside = frame.left, frame.top, frame.right, frame.bottom
    cells = blobs(image, lambda rgb: min(rgb) > 80, inside, least=80)
    in_rows = sorted(cells, key=lambda cell: (sum(other.bottom < cell.top for other in cells), cell.left))
    for box, cell in zip(boxes, in_rows, strict=True):
        if min(image.getpixel(cell.centre)) > 180:
            player.click(box)
    player.push()


@solves("use-colorwheel-2")
def shown_colour(player):
    image = player.screenshot(format="png").image
    paper = image.getpixel((0, 0))
    # The swatch, with its border, is larger than any letter.
    swatch = max(blobs(image, lambda rgb: rgb != paper, INSTRUCTION), key=lambda blob: min(blob.size))
    pick_colour(player, image.getpixel(swatch.centre))
