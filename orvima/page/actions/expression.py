"""How a caller's expression is put to the browser's proof that it has no side effect. Pure."""

import re

from orvima.page.state.bundle import page_function

# The proof misses one thing: what an async function returns has its `then` called afterwards, unchecked. The page may
# have such a function, so an expression must not spell a `then` in any way. The veil stops those that it computes.
_OUTLIVING = re.compile(
    r"""\b(?:async|then)\b
      | \\u\{?0*[67][0-9a-fA-F](?![0-9a-fA-F]) | \\[^'"\n]{0,40}['"]\s*(?:[:(]|/[*/])""",
    re.VERBOSE,
)
_KEY_START = re.compile(r"(?:[{,/]|\bget)\s*\[")
_KEY_END = re.compile(r"\]\s*(?:[:(]|/[*/])")
_CLASS = re.compile(r"\bclass[\s{/]")
_DECLARES = re.compile(r"(?:^|;)[ \t]*(?:var|function)\s", re.MULTILINE)
_STATEMENT_END = re.compile(r";[\s}]*|^[ \t]*(?:(?:var|const|let|function)\s.*|\})\n(?=\s*[\w$])", re.MULTILINE)
_MOST_SPLITS = 4
_PARSES_URL = re.compile(r"\bnew\s+URL(?:SearchParams)?\s*\(")
# The stand-ins can only be made and read.
_NEEDS_CLASS = re.compile(
    r"""\bURL(?:SearchParams)?\s*\.\s*(?:parse|canParse|create|revoke|prototype) | \binstanceof\s+URL
      | (?:\.(?:href|protocol|username|password|host|hostname|port|pathname|search|hash))\s*\S?=(?![=>])(?<![=!<>]=)""",
    re.VERBOSE,
)


def may_outlive_proof(expression: str) -> bool:
    start = _KEY_START.search(expression)
    computes_key = start and _KEY_END.search(expression, start.end())
    return bool(computes_key or _OUTLIVING.search(expression) or _CLASS.search(expression))


def provable_forms(expression: str) -> list[str]:
    """Sources that leave no declaration behind. The first that is no syntax error means what `expression` does."""
    forms = [f"{{{expression}\n}}" if re.search(r"\b(?:const|let)\s", expression) else expression]
    if _DECLARES.search(expression):  # Only a function keeps these in, and it has to return the last statement.
        code = expression.rstrip().rstrip(";")
        ends = [each.end() for each in _STATEMENT_END.finditer(code)][-_MOST_SPLITS:]
        forms[:0] = [f"(() => {{{code[:at]}return ({code[at:]}\n)}})()" for at in reversed(ends)]
    if _PARSES_URL.search(expression) and not _NEEDS_CLASS.search(expression):
        forms = [f"{{const {{URL, URLSearchParams}} = ({page_function('urls')})(); {each}\n}}" for each in forms]
    return forms
