"""Judges one name from code, such as `removeMessage` or a step of a path, with the vocabulary that judges controls.

The lists here hold only what programs say and controls do not.
"""

import re
from functools import lru_cache

import attrs

from orvima.gate.judge.lexicon import matches_in, words_of
from orvima.gate.requests.kinds import DELETES, GRANTS, LOW_RISK, PAYS, READ, SENDS, SIGN_IN, TELEMETRY, Judgement
from orvima.gate.requests.parsing import word_set, words_in

_LONGEST = 6
_BY_CONCEPT = {"delete": DELETES, "pay": PAYS, "access": GRANTS, "send": SENDS}
ERASING = word_set("delete del destroy remove rm purge erase wipe expunge trash suppr", plurals=False)
# Risky on a button, and routine in a program unless the name also says what is at stake.
_ROUTINE = word_set(
    "clear reset flush drop empty disconnect detach forget discard abandon rebuild recycle suspend unsubscribe "
    "unregister deregister subscribe resubscribe renew upgrade exchange capture swap reserve settle provision spin "
    "mint exercise enroll enrol authorize authorise unlock trust pair install rotate delegate freeze admit ping push "
    "commit dispatch report register release launch sign flag block notify transmit deliver ship boost wave "
    "post check overwrite revert rollback lease tip gift book order trade stake fund wire paypal"
)
_READING = word_set(
    "get list search find fetch load read query lookup count check validate preview render suggest autocomplete "
    "typeahead filter poll refresh show view describe calculate estimate translate download export browse retrieve "
    "exists is has can inspect quoted "
    "suche suchen pruefen validieren berechnen recherche rechercher calculer buscar busqueda calcular pesquisar",
    plurals=False,
)
_RESULTS = word_set("suggestion result diff markup markdown polling children queries msearch")
# Before a verb, these name its object: `filter.delete`.
_READING_NOUNS = word_set("list filter view query poll search export download")
COMMITTING = word_set("submit confirm complete finalize finalise checkout", plurals=False)
_WRITING = word_set(
    "create add new insert update edit set save put patch change make submit confirm complete finalize finalise "
    "execute run place process apply move copy import upload store generate enable disable toggle mark write",
    plurals=False,
)
_CREATING = word_set(
    "create add new insert make submit confirm complete finalize finalise execute place process", plurals=False
)
_TELEMETRY = word_set(
    "analytic telemetry beacon metric rum pageview impression vital csp heartbeat keepalive ping pong hb alive presence"
)
# These also name things that an app keeps, so they count only as a whole name.
_TELEMETRY_ALONE = word_set("collect envelope track tracking log logs logging stats trace perf pixel", plurals=False)
_SOCKET_UPKEEP = word_set("subscribe unsubscribe sub unsub join leave connect disconnect init ack nack probe")
_SIGNING_IN = ("login", "logon", "logout", "logoff", "signin", "signout", "authenticate", "sso", "saml", "refreshtoken")
_CONFIGURING = ERASING | word_set("add change update edit set save enable disable setting config")
# What is easily put back, even once it has been deleted.
RESTORABLE = word_set(
    "cart basket bag trolley warenkorb panier carrito cesta carrinho carrello "
    "lock presence typing star favorite favourite bookmark"
)
_SLIGHT = (RESTORABLE - {"lock"}) | word_set(
    "wishlist draft autosave pref preference theme locale language layout cookie seen unread viewed visited recent "
    "dismiss collapse expand cursor focus blur resize scroll unstar rename checkpoint sidebar "
    "favoris favoriten favorito merkzettel merkliste"
)
# Putting something away, which is undone as easily. With any other word, the name may mean more than that.
_FILING = word_set("archive unarchive snooze unsnooze pin unpin mute unmute", plurals=False)
_FILED = word_set("selected bulk batch item message mail thread conversation note task card")
# An editor locks what it has open, renews that lock, and gives it up as it closes.
_LETTING_GO = ERASING | word_set("release clear refresh renew extend", plurals=False)
_EDITED = word_set("post page edit editing editor document doc file record")
MONEY = word_set("payment charge payout order purchase transfer withdrawal donation refund booking trade bid")
_MESSAGES = word_set("message msg comment reply replie post tweet mail email sms invitation invite submission review")
_PEOPLE = word_set("user customer member subscriber contact attendee selected all")
_ACCESS = word_set("password passwd permission role collaborator member grant credential key token acl share webhook")


def is_restorable(name: str) -> bool:
    """Whether a whole name is that of a basket or the like. `cart-items` is; `shopping-cart` may be anything's name."""
    words = words_in(name)
    return bool(words) and words[0] in RESTORABLE and set(words[1:]) <= word_set("item line")


def is_telemetry(name: str) -> bool:
    words = words_in(name)
    said = not _TELEMETRY.isdisjoint(words) or "".join(words) in _TELEMETRY_ALONE
    return said and len(words) <= 3 and (_WRITING | ERASING).isdisjoint(words)


def has_writing_verb(name: str) -> bool:
    return not _WRITING.isdisjoint(words_in(name))


def _risky_verb(words: tuple[str, ...]) -> Judgement | None:
    """A verb counts at either end of a name: `deleteAccount` and `bulk-delete`, but not `dry-erase-markers`."""
    if ERASING & {words[0], words[-1]} or words[:2] in (("bulk", "delete"), ("batch", "delete")):
        return DELETES
    folded = words_of(" ".join(words))
    matches = matches_in(folded)
    said = {each.concept for each in matches}
    at_stake = not said.isdisjoint(("asset", "deal", "key", "message"))
    found = []
    for start, end, concept, _ in matches:
        if start and end < len(folded):
            continue
        if concept == "end" and folded[start] in ("cancel", "close", "leave") and said & {"asset", "deal"}:
            found.append(DELETES if folded[start] == "cancel" or "account" in folded else None)
        elif concept in _BY_CONCEPT and (end - start > 1 or folded[start] not in _ROUTINE):
            # After another word, `book` or `refund` may be the object: `editRefund`.
            is_object = start and words[0] in _WRITING and concept != "delete"
            found.append(None if is_object else _BY_CONCEPT[concept])
        elif concept in _BY_CONCEPT and at_stake and not start and len(folded) > 1:
            found.append(attrs.evolve(_BY_CONCEPT[concept], inferred=True))
    return max(filter(None, found), key=lambda each: each.rank, default=None)


def _risky_noun(words: tuple[str, ...], creates: bool) -> Judgement | None:
    verbs = _WRITING & {words[0], words[-1]}
    nouns = [each for each in words if each not in verbs]
    if not nouns:
        return None
    if verbs and nouns[-1] == "status" and word_set("review comment post").intersection(nouns):
        return SENDS
    if len(words) == 2 and words[0] in ("email", "mail", "notify", "message") and words[1] in _PEOPLE:
        return SENDS
    if nouns[0] == "access" and nouns[-1] in ("access", "level", "mode"):
        return GRANTS
    creates = bool(verbs & _CREATING) or (creates and not verbs)
    if nouns[-1] in _ACCESS and (creates or verbs):
        return GRANTS
    if creates and (nouns[-1] in MONEY or (verbs and nouns[-1] == "checkout")):
        return PAYS
    if COMMITTING.intersection(verbs) and nouns[-1] in word_set("cart basket"):
        return PAYS
    return SENDS if (creates and nouns[-1] in _MESSAGES) or nouns[-1] == "submission" else None


def _reads(words: tuple[str, ...]) -> bool:
    if {"and", "or", "out", "in"} & set(words) or words[0] in _WRITING or words in (("check",), ("show",)):
        return False
    if words[0] in ERASING - {"trash"}:
        return words[-1] in ("preview", "check")
    if words[0] in _READING_NOUNS and words[-1] in (ERASING - {"trash"}) | _WRITING | {"send", "publish"}:
        return False
    return words[0] in _READING or words[-1] in _READING or words[-1] in _RESULTS


@lru_cache(maxsize=2048)
def judge_name(name: str, *, creates: bool = False, on_socket: bool = False) -> Judgement | None:
    """None if the name says nothing. `creates` says that a noun alone means making one, as in `POST /orders`."""
    words = words_in(name)
    if on_socket and words[1:] and words[-1] == "request":  # As in `history_request`, which has a `history_reply`.
        words = words[:-1]
    if not 0 < len(words) <= _LONGEST:
        return None
    # As in `blog.deletePost`, where a namespace comes before the verb.
    own = re.split(r"[./:$]", name)[-1]
    if own != name and len(words_in(own)) > 1 and (judged := judge_name(own, on_socket=on_socket)):
        return judged
    joined, present = "".join(words), set(words)
    if any(joined.startswith(each) or joined.endswith(each) for each in _SIGNING_IN) and not present & _CONFIGURING:
        return GRANTS if present & {"all", "everywhere", "as"} else SIGN_IN
    if words[-1] == "read" or ("mark" in present and present & {"read", "unread", "seen"}):
        return LOW_RISK
    if words[-1] == "lock" and present & _LETTING_GO and present & _EDITED:
        return LOW_RISK
    if present & _FILING and present <= _FILING | _FILED:
        return LOW_RISK
    if _reads(words):
        return READ
    verb = _risky_verb(words)
    if verb is DELETES and (present & RESTORABLE or {"from", "wishlist"} <= present):
        return LOW_RISK
    if (not verb or verb.tier is SENDS.tier) and (is_telemetry(name) or words[0] in ("track", "log")):
        return TELEMETRY
    if verb:
        return LOW_RISK if verb is SENDS and present & {"typing", "presence"} else verb
    if on_socket and words[-1] in ("info", "history"):
        return READ if _WRITING.isdisjoint(words) and words[0] not in _ROUTINE else None
    if on_socket and words == ("set", "size"):
        return LOW_RISK
    if on_socket and _SOCKET_UPKEEP & {words[0], words[-1]}:
        return TELEMETRY
    if noun := _risky_noun(words, creates):
        return attrs.evolve(noun, inferred=True)
    return LOW_RISK if present & _SLIGHT and not present & COMMITTING else None
