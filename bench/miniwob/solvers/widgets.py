"""Sliders, spinners, pickers and other scripted controls."""

import re

from PIL import ImageColor

from bench.miniwob.solvers import solves
from bench.miniwob.solvers.entering import position


def slide(player, index, wanted):
    def value():
        below = player.look().text.partition(player.instruction)[2]
        return int(re.findall(r"(?<!\S)-?\d+(?!\S)", below)[index])

    player.click([each for each in player.look().controls if "slider" in each.role + each.name][index])
    # Page keys cross most of the way, and may overshoot.
    while abs(gap := wanted - value()) > 20:
        player.press(key="PageUp" if gap > 0 else "PageDown")
    for _ in range(abs(gap)):
        player.press(key="ArrowRight" if gap > 0 else "ArrowLeft")


@solves("use-slider", "use-slider-2")
def set_sliders(player):
    for index, number in enumerate(re.findall(r"-?\d+", player.instruction)):
        slide(player, index, int(number))
    player.push()


@solves("form-sequence")
def slider_and_checkbox(player):
    slide(player, 0, int(player.asked(r"Select (-?\d+)")[0]))
    player.click(player.look().all("checkbox")[position(player, "checkbox")])
    player.push()


@solves("form-sequence-3")
def dropdown_and_button(player):
    player.select(player.look().controls[0], value=player.asked("Choose (.+) from")[0])
    player.push(player.quoted[0])


@solves("use-spinner")
def spin(player):
    wanted = int(player.asked(r"(-?\d+)")[0])
    field, up, down, submit = player.look().controls
    gap = wanted - int(field.value)
    for _ in range(abs(gap)):
        player.click(up if gap > 0 else down)
    player.click(submit)


@solves("use-autocomplete", "use-autocomplete-nodelay")
def autocomplete(player):
    start, end = [*player.quoted, ""][:2]
    field = player.look().one("textbox")
    offered = player.type(field, text=start).outline
    while not (items := [each for each in offered.controls if each.name.startswith(start) and each.name.endswith(end)]):
        player.wait(ms=100)
        offered = player.look()
    player.click(items[0])
    player.push()


def pick_colour(player, rgb):
    field = player.look().one("textbox")
    player.fill(field, text=bytes(rgb).hex().upper())
    player.press(key="Tab")  # The open picker covers the button.
    player.push()


@solves("use-colorwheel")
def named_colour(player):
    pick_colour(player, ImageColor.getrgb(player.asked(r"Select (\w+)")[0]))


@solves("scroll-text-2")
def scroll_to_end(player):
    player.scroll(
        player.look().one("textbox"), direction="up" if "top" in player.instruction else "down", pixels=100_000
    )
    player.push()


@solves("resize-textarea")
def resize(player):
    shot = player.screenshot(player.look().one("textbox"))
    x, y = shot["x"] + shot["width"] - 5, shot["y"] + shot["height"] - 5
    step = 15 if "larger" in player.instruction else -15
    wide = "width" in player.instruction
    player.drag(x=x, y=y, to_x=x + step * wide, to_y=y + step * (not wide))
    player.push()
