"""The inbox. One reader of instructions serves the fixed wordings and the free ones."""

import re

from bench.miniwob.solvers import solves

_DELETES = re.compile(r"delet|trash|\brid\b|remove|throw|recycl|don't want|out of my", re.IGNORECASE)
_STARS = re.compile(r"\b(im\w*ort|star\b|mark\b|flag\b)", re.IGNORECASE)
# A capital that does not begin a sentence begins a name.
_NAME = re.compile(r"(?<=[^.?!] )(?!I\b|Email\b|Primary\b)[A-Z][\w-]*(?: (?!Email\b)[A-Z][\w-]*)?")


def threads(page):
    """Sender: the thread's controls by name. The thread itself has no name."""
    found = {}
    for line, below in zip(page.lines, page.lines[1:], strict=False):
        if re.fullmatch(r" *clickable \[\w+\]:", line):
            start = [each.line for each in page.controls].index(line)
            thread, trash, star = page.controls[start : start + 3]
            found.setdefault(below.split(" | ")[0].strip(), {"open": thread, "trash": trash, "star": star})
    return found


def sender_in(words, senders):
    def fit(name):
        # The recipient may have a thread too.
        cues = rf"(from|by) {name}\b", rf"{name} (sent|wrote)", rf"(?<!to )(?<!in ){name}'?s\b"
        return [bool(re.search(cue, words)) for cue in cues], f"to {name}" not in words, len(name)

    return max((name for name in senders if re.search(rf"{name}s?\b", words)), key=fit)


def send(player, thread, how, text):
    player.click(thread["open"])
    player.click(player.find(text=how).outline.one(name=how))
    form = player.look()
    player.fill(form.one("textbox"), text=text)
    player.click(next(each for each in form.controls if "send" in each.name))


@solves(
    "email-inbox",
    "email-inbox-delete",
    "email-inbox-forward",
    "email-inbox-forward-nl",
    "email-inbox-forward-nl-turk",
    "email-inbox-important",
    "email-inbox-nl-turk",
    "email-inbox-noscroll",
    "email-inbox-reply",
    "email-inbox-star-reply",
)
def handle_mail(player):
    inbox = threads(player.look())
    words = re.sub(r'".*"', "", player.instruction)
    sender = sender_in(words, inbox)
    words = re.sub(rf"{sender}s?\b", "someone", words, count=1)
    if message := re.search(r'"([^"]+)"', player.instruction):
        send(player, inbox[sender], "Reply", message[1])
    elif _DELETES.search(words):
        player.click(inbox[sender]["trash"])
    elif _STARS.search(words):
        player.click(inbox[sender]["star"])
    else:
        send(player, inbox[sender], "Forward", (_NAME.findall(words) or words.split())[0])
