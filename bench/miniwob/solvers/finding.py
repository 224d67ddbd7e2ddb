"""Tasks that hide their target in a list, a tree or on another page."""

import re

from bench.miniwob.solvers import solves
from bench.miniwob.solvers.entering import position


def under_headers(page, is_header):
    """A list's entries, as (the line that starts one, all its text, its controls)."""
    starts = [at for at, line in enumerate(page.lines) if is_header(line)]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        lines = page.lines[start:end]
        yield lines[0], "\n".join(lines), [each for each in page.controls if each.line in lines]


def post_buttons(player, name):
    """The button of that name on each post by the user whom the instruction names."""
    [user] = player.asked(r"(@\w+)")
    posts = under_headers(player.look(), lambda line: "@" in line and line != player.instruction)
    return [
        next(each for each in controls if name in each.name.split())
        for header, _, controls in posts
        if re.search(rf"{user}\b", header)
    ]


@solves("social-media")
def act_on_post(player):
    [action] = player.quoted
    if action in ("Reply", "Retweet", "Like"):
        player.click(post_buttons(player, action.lower())[0])
    else:
        menu = player.click(post_buttons(player, "more")[0]).outline
        player.click(next(each for each in menu.controls if each.name.startswith(action)))


@solves("social-media-all", "social-media-some")
def act_on_posts(player):
    count = re.search(r"on (\d+) post", player.instruction)
    for button in post_buttons(player, player.quoted[0].lower())[: count and int(count[1])]:
        player.click(button)
    player.push()


@solves("order-food")
def order_food(player):
    page = player.look()
    pluses = page.all(name="+")
    # What is said of a dish stands between its own plus and the one before.
    dishes = list(zip(re.split(r'clickable "\+"', page.text.partition("Appetizers")[2]), pluses, strict=False))
    if kind := re.search(r"(\d+) items that are (\S+)", player.instruction):
        order = [next(plus for text, plus in dishes if f'"{kind[2]}"' in text)] * int(kind[1])
    else:
        names = player.asked("item: (.+)")[0].split(",")
        order = [next(plus for text, plus in dishes if name.strip() in text) for name in names]
    for plus in order:
        player.click(plus)
    player.push("Order!")


@solves("phone-book")
def phone_book(player):
    name, detail = player.asked(r"Find (.+) in the contact book and click on their (\w+)")
    while f'heading "{name}"' not in (page := player.look()).text:
        player.click(page.one("link", ">"))
    player.click(next(each for each in page.controls if each.before.lower().startswith(detail)))


@solves("search-engine")
def search(player):
    def results():
        return [each for each in player.look().all("link") if each.name.isalpha()]

    player.fill(player.look().one("textbox"), text=player.quoted[0])
    player.push("Search")
    page, index = divmod(position(player, "search result"), len(results()))
    if page:
        player.push(str(page + 1), "link")
    player.click(results()[index])


@solves("navigate-tree")
def navigate_tree(player):
    opened = set()
    while not (found := (page := player.look()).all(name=player.quoted[0])):
        # Files and folders have capitals; a toggle has only the name that was guessed for it.
        folder = next(each for each in page.controls if each.name.islower() and each.ref not in opened)
        opened.add(folder.ref)
        player.click(folder)
    player.click(found[0])


@solves("find-greatest")
def greatest_card(player):
    cards = player.look().all("clickable")

    def turn(card):
        player.click(card)
        return int(re.search(r"(?<!\w)\d+", player.look(card).text)[0])

    player.click(max(cards, key=turn))
    player.push()


@solves("terminal")
def delete_file(player):
    def run(command):
        for key in command:
            player.press(key="Space" if key == " " else key)
        player.press(key="Enter")

    player.push("terminal", "clickable")
    run("ls")
    lines = [each.name for each in player.look().controls]
    files = lines[lines.index("user$ ls") + 1].split()
    ending = re.search(r"extension (\.\S+)", player.instruction)
    run("rm " + next(name for name in files if (name.endswith(ending[1]) if ending else "." not in name)))
