"""Tic-tac-toe against an opponent who often moves at random."""

from functools import cache
from statistics import mean

from bench.miniwob.solvers import solves

LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


def has_won(board, mark):
    return any(all(board[at] == mark for at in line) for line in LINES)


def free(board):
    return [at for at, mark in enumerate(board) if mark == " "]


def put(board, at, mark):
    return board[:at] + mark + board[at + 1 :]


@cache
def chance(board):
    """Of X winning with O to move, if O sees a win or a threat half of the time."""
    if has_won(board, "X") or not free(board):
        return float(has_won(board, "X"))

    def after(at):
        reply = put(board, at, "O")
        return 0 if has_won(reply, "O") else max((chance(put(reply, to, "X")) for to in free(reply)), default=0)

    urgent = [at for mark in "OX" for at in free(board) if has_won(put(board, at, mark), mark)]
    careless = mean(map(after, free(board)))
    return (careless + after(urgent[0])) / 2 if urgent else careless


@solves("tic-tac-toe")
def play(player):
    def is_marked(cell):
        image = player.picture(cell).convert("L")
        return image.crop((5, 5, image.width - 5, image.height - 5)).getextrema()[0] < 180

    board = " " * 9
    while not has_won(board, "X"):
        cells = player.look().all("clickable")
        for at in free(board):
            if is_marked(cells[at]):
                board = put(board, at, "O")
        if has_won(board, "O") or not free(board):
            return
        move = max(free(board), key=lambda at: chance(put(board, at, "X")))
        player.click(cells[move])
        board = put(board, move, "X")
