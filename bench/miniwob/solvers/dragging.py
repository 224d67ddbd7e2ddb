"""Dragging one control onto another."""

import re

from bench.miniwob.solvers import solves


@solves("drag-box")
def drag_box(player):
    page = player.look()
    player.drag(page.one(name="s"), to_ref=page.one(name="L"))
    player.push()


def drag_to_place(player, place_of):
    name, where = player.asked(r"Drag (.+?) ((?:to|up|down|left|right) .*)\.")
    items = player.look().all("clickable")
    now = [item.name for item in items].index(name)
    player.drag(items[now], to_ref=items[place_of(where, now)])


@solves("drag-items")
def drag_in_list(player):
    def place_of(where, now):
        if nth := re.search(r"\d", where):
            return int(nth[0]) - 1
        return {"top": 0, "bottom": -1, "up": now - 1, "down": now + 1}[where.removeprefix("to the ").split()[0]]

    drag_to_place(player, place_of)


@solves("drag-items-grid")
def drag_in_grid(player):
    def place_of(where, now):
        if where.endswith("by one"):
            return now + {"up": -3, "down": 3, "left": -1, "right": 1}[where.split()[0]]
        return 4 + 3 * (("bottom" in where) - ("top" in where)) + ("right" in where) - ("left" in where)

    drag_to_place(player, place_of)


@solves("drag-sort-numbers")
def sort_numbers(player):
    for place in range(len(player.look().all("clickable")) - 1):
        rest = player.look().all("clickable")[place:]
        least = min(rest, key=lambda each: int(each.name))
        if least != rest[0]:
            player.drag(least, to_ref=rest[0])
    player.push()
