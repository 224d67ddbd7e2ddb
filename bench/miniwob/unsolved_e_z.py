"""Why the tasks from e to z that are not won on every seed are lost."""

UNSOLVED = {
    "email-inbox-forward-nl-turk": ("solver", "5 of the page's 134 wordings swap the sender and the recipient"),
    "email-inbox-nl-turk": ("solver", "5 of the page's wordings for forwarding swap the sender and the recipient"),
    "find-midpoint": ("solver", "a click reports whole pixels, so a midpoint between two earns about 0.98"),
    "hover-shape": ("solver", "the page never gives a reward: its episode can only time out"),
    "right-angle": ("solver", "the full reward needs exactly 90 degrees, which whole pixels seldom allow"),
    "simon-says": ("tool", "the first flash is over before the call that starts the episode has settled"),
    "stock-market": ("solver", "the price moves every 100 ms, and may rise between the look and the click"),
    "tic-tac-toe": ("solver", "only a win counts, and the opponent sometimes blocks every line"),
}
