"""Dragging one control onto another."""

from bench.miniwob.sight import patch_of
from bench.miniwob.solvers import solves


@solves("drag-box")
def drag_box(player):
    page = player.look()
    x, y = patch_of(player, page.one(name="L")).centre  # The small box may lie on this point already.
    player.drag(page.one(name="s"), to_x=x, to_y=y)
    player.push()


def read_move(player):
    """The items, the place of the one to move, and the words for where it goes."""
    name, where = player.asked(r"Drag (.+?) ((?:to|up|down|left|right) .*)\.")
    items = player.look().all("clickable")
    return items, [item.name for item in items].index(name), where.removeprefix("to the ")


@solves("drag-items")
def drag_in_list(player):
    items, now, where = read_move(player)
    places = {"top": 0, "bottom": -1, "up": now - 1, "down": now + 1}
    place = int(where[0]) - 1 if where[0].isdigit() else places[where.split()[0]]
    player.drag(items[now], to_ref=items[place])


@solves("drag-items-grid")
def drag_in_grid(player):
    items, now, where = read_move(player)
    if where.endswith("by one"):
        place = now + {"up": -3, "down": 3, "left": -1, "right": 1}[where.split()[0]]
    else:
        place = 4 + 3 * (("bottom" in where) - ("top" in where)) + ("right" in where) - ("left" in where)
    cell = patch_of(player, items[place])
    x, y = cell.centre[0], cell.y + cell.image.width / 2  # A cell is square, with its label at the top.
    # The last stretch decides: down and right puts the item after that cell, up and left before it.
    past = 8 if place > now else -8
    player.drag(items[now], via=[[x - past, y - past], [x, y]], to_x=x + past, to_y=y + past)


@solves("drag-sort-numbers")
def sort_numbers(player):
    for place in range(len(player.look().all("clickable")) - 1):
        rest = player.look().all("clickable")[place:]
        least = min(rest, key=lambda each: int(each.name))
        if least != rest[0]:
            player.drag(least, to_ref=rest[0])
    player.push()
