"""Tasks that answer each move, so that the next depends on the reply."""

import math
import re
import time
from collections import Counter

from bench.miniwob.solvers import solves

# How far from the spot each signal is given, in pixels.
REACH = {"HOT": 5, "WARM": 10, "COLD": 40, "ICE COLD": math.inf}
# How often a share's price moves, and by how much at most.
TICK_SECONDS, MOST_STEP = 0.1, 1.5


@solves("guess-number")
def guess(player):
    low, high = map(int, player.asked(r"(\d+)-(\d+)"))
    field = player.look().one("spinbutton")
    while low <= high:
        middle = (low + high) // 2
        player.fill(field, text=str(middle))
        player.push()
        feedback = player.look().text
        if "higher than" in feedback:
            low = middle + 1
        elif "lower than" in feedback:
            high = middle - 1
        else:
            return


@solves("generate-number")
def generate(player):
    def fits(number):
        if bound := re.search(r"(less|greater) than (\d+)", player.instruction):
            return number < int(bound[2]) if bound[1] == "less" else number > int(bound[2])
        return number % 2 == ("odd" in player.instruction)

    while not ((shown := re.search(r"^\d+\b", player.look().text, re.MULTILINE)) and fits(int(shown[0]))):
        player.push("Generate")
    player.push()


@solves("hot-cold")
def hot_cold(player):
    def signal(point, spot):
        return next(word for word, reach in REACH.items() if math.dist(point, spot) < reach)

    def worst_case(point):
        return max(Counter(signal(point, spot) for spot in spots).values())

    area = player.screenshot(player.look().one("clickable"))
    left, top = int(area["x"]), int(area["y"])
    spots = [(left + x, top + y) for x in range(area["width"]) for y in range(area["height"])]
    while True:
        x, y = min(spots[:: len(spots) // 12 + 1], key=worst_case)
        player.hover(x=x, y=y)
        said = re.search("|".join(REACH), player.look().text.partition(player.instruction)[2])[0]
        if said == "HOT":
            player.click_at(x=x, y=y)
            return
        spots = [spot for spot in spots if signal((x, y), spot) == said]


@solves("stock-market")
def buy_low(player):
    limit = float(player.asked(r"\$(\d+\.\d+)")[0])
    buy = player.look().one("button", "Buy")

    def price():
        shown = re.search(r"price: \$([\d.]+)", player.look().text)
        return float(shown[1]) if shown else limit + 2 * MOST_STEP

    # Find the moment at which the price moves, and from then on look just after each move.
    first = now = price()
    while now == first and now > limit - MOST_STEP:
        moved_at = time.monotonic()
        now = price()
    # A price is safe to buy at if the next one must be low enough too, or if there is time before the next one.
    while now > limit - MOST_STEP:
        age = (time.monotonic() - moved_at) % TICK_SECONDS
        if now <= limit and age < 0.6 * TICK_SECONDS:
            break
        time.sleep(1.1 * TICK_SECONDS - age)
        now = price()
    player.click(buy)
