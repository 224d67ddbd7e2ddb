"""Decides whether a human's goal explicitly asks for an outward action. Pure. When in doubt, the gate asks as usual."""

import re

from orvima.gate.action import ProposedAction, Verdict
from orvima.recipes.phrases import QUOTED
from orvima.urls import is_within, site_of

_WRITING = (
    r"send|e-?mail|message|contact|write to|reply|tell|text|dm|notify|ask|reach out to|get in touch with|ping"
    r"|let(?: \S+){1,3} know|complain to|say(?: \S+){1,3} to"
    r"|(?:write|leave|drop|shoot)(?: \S+){0,4} (?:message|note|line)"
)
# For each action: how a goal asks for it, and how its control is named.
_ACTIONS = (
    (_WRITING, r"send|reply|submit|e-?mail|contact"),
    (r"forward", r"forward|send"),
    (r"post|publish|tweet", r"post|publish|tweet|submit"),
    (r"comment|(?:leave|add|write) (?:a|the|this) (?:comment|review|reply)", r"comment|review|reply|post|submit"),
    (r"submit|(?:file|open|raise) (?:a|an|the) (?:support )?(?:ticket|issue|request|report)", r"submit|send"),
    (r"subscribe|sign (?:me )?up", r"subscribe|sign up"),
    (r"invite", r"invite|invitation"),
    (r"upload|attach", r"upload|attach"),
)
_CLAUSE_START = (
    r"(?:^|[,;.!]\s+|\b(?:and|then|please|let['’]?s|(?:can|could|would) you|(?:want|need|like)(?: you)? to)\s+)"
)
# With one of these words, the goal may be asking for less than its verb says.
_HEDGE = re.compile(
    r"n['’]t\b|\b(?:not|no|dont|never|without|unless|if|whether|draft|before|until|only|how|pretend|preview|ask me)\b"
)
# What follows these words is the message's content, not a request.
_CONTENT = re.compile(r"\b(?:saying|that|about|asking)\b.*|:\s.*", re.DOTALL)
_WITHHOLDS = re.compile(r"(?:n['’]t|\bnot|\bdont|\bnever|\bwithout|\bbefore)\s+(?:\w+\s+)?(?:send|submit|post|publish)")
_TO_SELF = re.compile(r"\b(?:tell|send|text|message|e-?mail|reply to|notify|let) (?:me|us)\b|\breply with\b")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_HOST = re.compile(r"(?<![\w@.-])(?:https?://)?((?:[\w-]+\.)+[a-z]{2,}|localhost|\d+(?:\.\d+){3})(:\d+)?(?![\w@-])")
_FILE = re.compile(r"(?<!\S)(?!https?:)\S+\.(?:txt|pdf|csv|docx?|xlsx?|pptx?|png|jpe?g|gif|json|zip)\b")
_CONTROL_NAME = re.compile(r'(?:button|link|clickable|menuitem|shows) "([^"]*)"')
_PLAIN = "a the my your this it to us now message mail email form request ticket question enquiry inquiry feedback"
_PLAIN_WORDS = set(_PLAIN.split())
_RECIPIENT_FIELD = re.compile(r"\b(?:to|b?cc|recipients?|chat)\b", re.IGNORECASE)


class GoalPreapproval:
    """A `Caller.preapproves` that approves at most one action."""

    def __init__(self, goal: str, only_on: str | None = None) -> None:
        self._only_on = only_on
        self._goal = goal.casefold()
        self._quoted = [each[1:-1] for each in re.findall(QUOTED, self._goal)]
        unquoted = re.sub(QUOTED, " ", self._goal).strip()
        self._request = _TO_SELF.sub(" ", _CONTENT.sub("", unquoted))
        hedged = _HEDGE.search(self._request) or _WITHHOLDS.search(unquoted)
        self._controls = (
            []
            if hedged
            else [named for asked, named in _ACTIONS if re.search(rf"{_CLAUSE_START}(?:{asked})(?!\S)", self._request)]
        )
        self._named = ["".join(each).removeprefix("www.") for each in _HOST.findall(_FILE.sub(" ", self._request))]
        self._trusted: list[str] = []

    def trust(self, site: str) -> None:
        """Trust a site that no page chose: a reviewed recipe's, or the one where the run starts."""
        self._trusted.append(site_of(site))

    def __call__(self, action: ProposedAction, verdict: Verdict) -> bool:
        if not (self._matches_action(action, verdict) and self._matches_site(action) and self._matches_content(action)):
            return False
        self._controls = []
        return True

    def _matches_action(self, action: ProposedAction, verdict: Verdict) -> bool:
        what = action.what.casefold()
        verbs = rf"\b(?:{'|'.join(self._controls) or '(?!)'})s?\b"
        if what.startswith("attach "):
            files = re.findall(r'"([^"]*)"', what.rpartition('" to ')[0] + '"')
            return bool(re.search(verbs, "attach")) and len(files) == len(action.sends) and all(map(self._names, files))
        if name := " ".join(_CONTROL_NAME.findall(what)):
            # "Send" is what was asked for; "Send to all contacts" is not.
            rest = set(re.findall(r"\w+", re.sub(verbs, "", name))) - _PLAIN_WORDS
            return bool(re.search(verbs, name)) and all(map(self._names, rest))
        if what.startswith("press "):  # Enter in a field with no button, where only the judge has said what it does.
            return bool(re.search(verbs, verdict.reason.casefold()))
        return "://" not in action.site and bool(re.match(verbs, what))

    def _names(self, words: str) -> bool:
        return bool(re.search(rf"(?<![\w.@+-]){re.escape(words)}(?![\w@-]|\.\w)", self._goal))

    def _matches_site(self, action: ProposedAction) -> bool:
        if self._only_on not in (None, action.site):
            return False
        if "://" not in action.site:  # A service, such as mail, where the recipient is what counts.
            return True
        place = site_of(action.site)
        if self._named:
            return any(each == place.partition(":")[0] or is_within(place, each) for each in self._named)
        return place in self._trusted

    def _matches_content(self, action: ProposedAction) -> bool:
        sent = " ".join(" ".join([*action.sends.values(), action.nearby_text, action.what]).casefold().split())
        addresses = set(_ADDRESS.findall(self._goal))
        for field, value in action.sends.items():
            if _RECIPIENT_FIELD.search(field.replace("_", " ")):
                for each in filter(None, (part.strip() for part in re.split(r"[,;]", value.casefold()))):
                    if not self._names(each) and not ((found := set(_ADDRESS.findall(each))) and found <= addresses):
                        return False
        # The gate shows only the start of a long value.
        wanted = [*(" ".join(each.split())[:60] for each in self._quoted), *_ADDRESS.findall(self._request)]
        return all(each in sent for each in wanted)
