"""Tasks whose target is behind a tab, a collapsed section or a menu."""

from bench.miniwob.sight import INSTRUCTION, middle, mismatch
from bench.miniwob.solvers import solves


@solves("click-tab")
def click_tab(player):
    player.push(*player.asked(r"(Tab #\d+)"), role="tab")


@solves("click-collapsible", "click-collapsible-nodelay")
def expand_and_submit(player):
    player.click(player.look().one("tab"))
    player.push()


@solves("click-tab-2", "click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard")
@solves("click-collapsible-2", "click-collapsible-2-nodelay")
def find_link_in_panels(player):
    page = player.look()
    closed = [tab for tab in page.all("tab") if "collapsed" in tab.after]
    # The reply to a click has to show the opened panel: there is no second look.
    while not (links := page.all("clickable", player.quoted[0])):
        page = player.click(closed.pop(0)).outline
    player.click(links[0])


@solves("click-menu")
def walk_menu(player):
    *parents, leaf = player.asked(r"Select (.*)")[0].split(">")
    for name, following in zip(parents, [*parents, leaf][1:], strict=True):
        player.hover(player.look().one("menuitem", name))
        player.wait_for(text=following)
    player.push(leaf, role="menuitem")


@solves("click-menu-2")
def find_in_menu(player):
    player.push("Menu")
    player.hover(player.look().one("menuitem", "Playback"))
    player.wait_for(text="Stop")
    page = player.look()
    if len(player.quoted) > 1:
        player.click(page.one("menuitem", player.quoted[1]))
        return
    instruction = player.picture().crop(INSTRUCTION)

    def unlikeness(item):
        image = player.picture(item)
        return mismatch(middle(image.crop((0, 0, 20, image.height)), 14), instruction)

    player.click(
        min((item for item in page.all("menuitem") if item.name not in ("Playback", "Print...")), key=unlikeness)
    )


@solves("click-pie", "click-pie-nodelay")
def click_pie(player):
    player.push("+", role=None)
    # No waiting for the wheel to rest: from then on its selected slice dodges the pointer, by re-inserting itself.
    while not (labels := player.look().all(name=player.quoted[0])):
        player.wait(ms=50)
    player.click(labels[0])
