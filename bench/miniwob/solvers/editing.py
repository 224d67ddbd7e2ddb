"""The rich text editor."""

import colorsys
import math
import re

from PIL import ImageColor

from bench.miniwob.solvers import solves

BUTTONS = {"bold": "bold", "italics": "italic", "underlined": "underline"}


def select_word(player, editor, word):
    player.press(editor, key="Mod+Home")
    for _ in range(re.search(rf"(?<!\S){re.escape(word)}(?!\S)", editor.value).start()):
        player.press(key="ArrowRight")
    for _ in word:
        player.press(key="Shift+ArrowRight")


def choose_swatch(player, picker, colour):
    def hue(rgb):
        angle = colorsys.rgb_to_hsv(*rgb)[0] * math.tau
        return math.cos(angle), math.sin(angle)

    def distance(swatch):
        image = player.picture(swatch)
        rgb = image.getpixel((image.width // 2, image.height // 2))
        return math.dist(hue(rgb), hue(ImageColor.getrgb(colour))) if max(rgb) - min(rgb) > 60 else math.inf

    # The palette's first row has every hue.
    player.click(min(player.click(picker).outline.all("clickable")[:7], key=distance))


@solves("text-editor")
def style_text(player):
    page = player.look()
    editor = page.one("textbox")
    if word := re.search(r"give the text (\S+) the", player.instruction):
        select_word(player, editor, word[1])
    else:
        player.press(editor, key="Mod+A")
    kind, style = player.asked(r"the (style|color) (\w+)")
    if kind == "style":
        player.push(BUTTONS[style])
    else:
        choose_swatch(player, page.controls[0], style)
    player.push()
