"""Why some tasks from a to d are not solved. "task" means that the page itself withholds the full reward."""

UNSOLVED = {
    "bisect-angle": ("task", "the reward is 1 only for an exact bisector, and the page reads clicks in whole pixels"),
    "chase-circle": (
        "task",
        "the reward is 1 only if the pointer is in the circle from the episode's first millisecond",
    ),
    "circle-center": ("task", "the page measures from half a pixel off, and reads clicks in whole pixels"),
    "click-checkboxes-soft": (
        "solver",
        "it takes a knowledge of synonyms, which a script could only copy from the task",
    ),
    "click-pie-nodelay": ("task", "the preselected slice re-inserts itself on every mouseover, so no press reaches it"),
}
