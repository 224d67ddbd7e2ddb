"""Tasks that are won by clicking the right control."""

import time

from bench.miniwob.player import Refused
from bench.miniwob.sight import patch_of
from bench.miniwob.solvers import solves


def click_exposed(player, control):
    """Click a control that another may overlap entirely, in which case the keyboard still reaches it."""
    try:
        player.click(control)
    except Refused as refusal:
        if refusal.code != "covered":
            raise
        player.press(control, key="Enter")


@solves("click-button")
def click_button(player):
    player.push(player.quoted[0])


@solves("click-test", "click-dialog")
def click_only_button(player):
    player.click(player.look().one("button"))


@solves("click-test-2", "click-test-transfer", "click-button-sequence")
def click_in_sequence(player):
    page = player.look()
    for name in filter(None, player.asked(r"button (\w+)(?:, then click button (\w+))?")):
        click_exposed(player, page.one("button", name))


@solves("button-delay")
def click_after_delay(player):
    first, seconds, second = player.asked(r"button (\w+), wait (\d+) seconds, then click button (\w+)")
    page = player.look()
    due = time.monotonic() + int(seconds)  # From the call, since a reply comes some time after its click.
    click_exposed(player, page.one("button", first))
    player.wait(ms=max(0, round((due - time.monotonic()) * 1000)))
    click_exposed(player, page.one("button", second))


@solves("click-dialog-2")
def click_dialog_button(player):
    player.push({"x": "Close"}.get(player.quoted[0], player.quoted[0]))


@solves("click-link")
def click_link(player):
    player.push(player.quoted[0], role=None)


@solves("click-widget")
def click_widget(player):
    kind, page = player.quoted[0], player.look()
    if kind.startswith("text"):
        player.click(next(box for box in page.all("textbox") if ("multiline" in box.after) == (kind == "textarea")))
    else:
        player.click(page.one(kind))


@solves("ascending-numbers")
def click_ascending(player):
    first, *rest = sorted(player.look().all("clickable"), key=lambda each: int(each.name))
    places = [patch_of(player, number).centre for number in rest]  # The first click hides the numbers.
    player.click(first)
    for x, y in places:
        player.click_at(x=x, y=y)


@solves("copy-paste", "copy-paste-2")
def copy_and_paste(player):
    (nth,) = player.asked(r"the (?:(\d)\w\w )?text ?area")
    boxes = player.look().all("textbox")
    sources, answer = [box for box in boxes if box.value], next(box for box in boxes if not box.value)
    player.press(sources[int(nth or 1) - 1], key="Mod+A")
    player.press(key="Mod+C")
    player.press(answer, key="Mod+V")
    player.push()
