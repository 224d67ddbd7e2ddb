"""Why each task is not won on every seed: a gap in a tool or a solver, or the task withholds its full reward."""

UNSOLVED = {
    "bisect-angle": ("task", "only an exact bisector earns 1, and the page reads clicks in whole pixels"),
    "chase-circle": ("task", "the pointer must be in the circle from the episode's first millisecond"),
    "circle-center": ("task", "the page measures from half a pixel off, and reads clicks in whole pixels"),
    "click-checkboxes-soft": ("solver", "WordNet does not link a few of the page's synonyms"),
    "click-pie-nodelay": ("task", "a preselected slice re-inserts itself on each mouseover, so no press reaches it"),
    "email-inbox-forward-nl-turk": ("solver", "a few of the page's wordings swap the sender and the recipient"),
    "email-inbox-nl-turk": ("solver", "a few of the page's wordings swap the sender and the recipient"),
    "find-midpoint": ("task", "the page reads whole pixels, so a midpoint between two earns about 0.98"),
    "hover-shape": ("task", "the page never gives a reward"),
    "moving-items": ("solver", "on a slow machine a circle may move on between the look and the click"),
    "right-angle": ("task", "only exactly 90 degrees earns 1, which whole pixels seldom allow"),
    "simon-says": ("solver", "on a slow machine a flash may fall between two screenshots"),
    "stock-market": (
        "solver",
        "the price moves every 100 ms, and on a slow machine may rise between the look and the click",
    ),
    "terminal": ("task", "the page misses an extension whose letters also stand earlier in the name, as in bash.sh"),
    "tic-tac-toe": ("solver", "only a win counts, and the opponent sometimes blocks every line"),
}
