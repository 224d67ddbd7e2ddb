"""Lists, checkboxes and radio buttons."""

from bench.miniwob.solvers import solves


@solves("choose-list", "click-scroll-list")
def choose_from_list(player):
    (names,) = player.asked(r"Select (.*) from the")
    menu = player.look().controls[0]
    player.select(menu, value=names.split(", ") if menu.role == "listbox" else names)
    player.push()


@solves("click-option", "click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer")
def tick_named(player):
    names = player.asked(r"Select (.*) and click Submit")[0].split(", ")
    for box in player.look().controls:
        if box.role in ("checkbox", "radio") and box.name in names:
            player.click(box)
    player.push()
