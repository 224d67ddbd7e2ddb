"""Tasks that say what to enter, and where."""

import re
from contextlib import suppress
from datetime import datetime

from bench.miniwob.player import Refused
from bench.miniwob.solvers import solves


def answer(player, text):
    """Fill the last text field and submit."""
    page = player.look()
    player.fill(page.all("textbox")[-1], text=str(text))
    player.click(page.one("button", "Submit"))


def position(player, noun):
    """The index that "the 2nd NOUN" names."""
    return int(player.asked(rf"(\d+)(?:st|nd|rd|th) {noun}")[0]) - 1


@solves("enter-text", "enter-text-dynamic")
def enter_text(player):
    answer(player, player.quoted[0])


@solves("enter-text-2")
def enter_in_case(player):
    text = player.quoted[0]
    answer(player, text.upper() if "upper case" in player.instruction else text.lower())


@solves("enter-date")
def enter_date(player):
    month, day, year = player.asked(r"(\d+)/(\d+)/(\d+)")
    answer(player, f"{year}-{month}-{day}")


@solves("enter-time")
def enter_time(player):
    time = datetime.strptime("".join(player.asked(r"(\d+:\d+)\s([AP]M)")), "%I:%M%p")
    answer(player, f"{time:%H:%M}")


@solves("enter-password")
def enter_password(player):
    for field in player.look().all("textbox"):
        player.fill(field, text=player.quoted[0])
    player.push()


@solves("login-user", "login-user-popup")
def log_in(player):
    # Read from the page: the instruction comes with any password that was typed before masked.
    page = player.look()
    for field, text in zip(page.all("textbox"), re.findall(r'"([^"]*)"', page.lines[0]), strict=True):
        # A popup may take the field away as soon as it has the focus.
        with suppress(Refused):
            player.fill(field, text=text)
        if cancel := player.look().all("button", "Cancel"):
            player.click(cancel[0])
            player.fill(field, text=text)
    player.click(player.look().one("button"))


@solves("focus-text", "focus-text-2")
def focus(player):
    index = position(player, "input") if re.search(r"\d", player.instruction) else 0
    player.click(player.look().all("textbox")[index])


@solves("unicode-test")
def push_named_button(player):
    # The page names no charset, and the outline leaves out the control characters that come of that.
    player.push(re.sub("[\x80-\x9f\xad]", "", player.quoted[0]))


@solves("form-sequence-2")
def radio_and_field(player):
    page = player.look()
    player.click(page.all("radio")[position(player, "radio")])
    player.fill(page.all("textbox")[position(player, "textbox")], text=player.quoted[0])
    player.push()


@solves("multi-layouts", "multi-orderings")
def search_movies(player):
    genre, director, year = player.asked(r"for (.+) movies directed by (.+) from year (\d+)")
    values = {"genre": genre, "director": director, "year": year, "released": year}
    page = player.look()
    # Labels stand before their fields or after them, but in the same order.
    form = page.text.partition(player.instruction)[2].lower()
    labels = dict.fromkeys(re.findall("|".join(values), form))
    for field, label in zip(page.all("textbox"), labels, strict=True):
        player.fill(field, text=values[label])
    player.click(page.controls[-1])


@solves("sign-agreement")
def sign_agreement(player):
    if player.quoted:
        terms, name = player.look().all("textbox")
        player.scroll(terms, direction="down", pixels=100_000)
        player.fill(name, text=player.quoted[0])
    player.push(player.quoted[-1] if player.quoted else "Cancel")
