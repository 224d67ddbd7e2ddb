"""Date pickers, tickets and the calendar."""

import re
from datetime import datetime

from bench.miniwob.player import Refused
from bench.miniwob.solvers import solves


def pick_date(player, field):
    wanted = datetime.strptime(player.asked(r"(\d+/\d+/\d{4})")[0], "%m/%d/%Y")
    player.click(field)
    while True:
        page = player.look()
        month, year = re.search(r"([A-Z][a-z]+)\s(\d{4})", page.text).groups()
        shown = datetime.strptime(f"{month} {year}", "%B %Y")
        if shown == wanted.replace(day=1):
            return player.click(page.one(name=str(wanted.day)))
        player.click(page.one(name="Prev" if wanted < shown else "Next"))


@solves("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
def choose_date(player):
    pick_date(player, player.look().one("textbox"))
    player.push()


@solves("buy-ticket")
def buy_ticket(player):
    page = player.look()
    offers = [button for button in page.all("button") if "$" in button.name]
    if re.search("shortest|longest", player.instruction):
        figures = [int(hours) * 60 + int(minutes) for hours, minutes in re.findall(r"(\d+)h (\d+)m", page.text)]
    else:
        figures = [int(offer.name.partition("$")[2]) for offer in offers]
    best = min if re.search("shortest|cheapest", player.instruction) else max
    player.click(offers[figures.index(best(figures))])


@solves("book-flight", "book-flight-nodelay")
def book_flight(player):
    *airports, date = player.look().all("textbox")
    for field, place in zip(airports, player.asked(r"from: (.*) to: (.*) on \d"), strict=True):
        page = player.fill(field, text=place).outline
        player.click(next(each for each in page.controls if place in each.name and each.name.endswith(")")))
    pick_date(player, date)
    player.push("Search")
    buy_ticket(player)


@solves("daily-calendar")
def create_event(player):
    amount, unit, hour, half = player.asked(r"a ([\d.]+) (hour|min).* between (\d+)([AP])M")
    length = round(float(amount) * (2 if unit == "hour" else 1 / 30))
    first = 2 * (int(hour) % 12 + 12 * (half == "P"))
    slots = player.look().all("clickable")
    for start in range(first, first + 9 - length):
        try:
            player.drag(slots[start], to_ref=slots[start + length - 1])
            break
        except Refused as refusal:  # Another event lies there.
            if refusal.code != "covered":
                raise
    player.fill(player.look().one("textbox"), text=player.quoted[0])
    player.push("Create")
