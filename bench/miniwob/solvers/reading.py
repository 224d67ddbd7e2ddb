"""Tasks whose answer is read off the page."""

import operator
import re

from bench.miniwob.solvers import solves
from bench.miniwob.solvers.entering import answer, position

OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


def prose(player):
    """The lines that are neither the instruction nor a control."""
    page = player.look()
    taken = {player.instruction, *(each.line for each in page.controls)}
    return [line.removeprefix("text: ") for line in page.lines if line not in taken]


def table(page):
    return dict(re.findall(r"^row: (.+?) \| (.+)$", page.text, re.MULTILINE))


@solves("find-word")
def find_word(player):
    answer(player, prose(player)[0].split()[position(player, "word")].strip(".,"))


@solves("text-transform")
def copy_letters(player):
    answer(player, prose(player)[0].replace(" ", ""))


@solves("scroll-text")
def last_word(player):
    text = player.extract(player.look().one("textbox"))["markdown"]
    answer(player, re.findall(r"\w+", text)[-1])


@solves("read-table")
def read_table(player):
    answer(player, table(player.look())[player.asked("value of (.+) into")[0]])


@solves("read-table-2")
def copy_from_table(player):
    page = player.look()
    values = table(page)
    labels = re.findall(f"({'|'.join(values)}):", page.text)
    for field, label in zip(page.all("textbox"), dict.fromkeys(labels), strict=True):
        player.fill(field, text=values[label])
    player.push()


@solves("simple-arithmetic")
def arithmetic(player):
    left, sign, right = re.search(r"(\d+) ([-+x]) (\d+) =", player.look().text).groups()
    answer(player, OPERATORS[sign](int(left), int(right)))


@solves("simple-algebra")
def algebra(player):
    left, sign, right, total = re.search(r"(\w+) ([-+]) (\w+) = (\d+)", player.look().text).groups()
    known, total = int(right if left == "x" else left), int(total)
    if sign == "+":
        answer(player, total - known)
    else:
        answer(player, total + known if left == "x" else known - total)


@solves("odd-or-even")
def odd_or_even(player):
    page = player.look()
    for row, number in enumerate(re.findall(r"(?<!\S)-?\d+(?!\S)", page.text)):
        player.click(page.all("button", "Odd" if int(number) % 2 else "Even")[row])
    player.push()


@solves("highlight-text", "highlight-text-2")
def highlight(player):
    index = position(player, "paragraph") if re.search(r"\d", player.instruction) else 0
    player.click(player.find(text=prose(player)[index]).outline.one("text"), count=3)
    player.push()
