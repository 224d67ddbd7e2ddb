"""Tasks that are won by clicking the right control."""

from bench.miniwob.solvers import solves


@solves("click-button")
def click_button(player):
    player.push(player.quoted[0])


@solves("click-test")
def click_only_button(player):
    player.click(player.look().one("button"))


@solves("click-button-sequence")
def click_in_sequence(player):
    for name in player.asked(r"button (\w+), then click button (\w+)"):
        player.push(name)
