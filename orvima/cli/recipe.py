"""List, show, save, review, run and delete recipes: errands that repeat with no model."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from orvima.cli.terminal import assignments, follow, printable
from orvima.errors import OrvimaError, Reply
from orvima.settings import Inputs

if TYPE_CHECKING:
    from orvima.recipes.store import Entry, RecipeStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("list", "show", "save", "review", "withdraw", "run", "delete"))
    add("name", metavar="NAME", nargs="?", help="the recipe; show also takes a file's path")
    add("words", metavar="SLOT=VALUE", nargs="*", default=[], help="run: a slot's value; save: a value that varies")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--run", metavar="N", type=int, help="save: this run (default: the latest run or session)")
    source.add_argument("--session", metavar="ID", help="save: this session, by its id or its name in `orvima call`")
    add("--goal", help="save: the goal that asks for it, with the recorded values")
    add("--answer", metavar="ID=ANSWER", action="append", default=[], help="save: the answer to one of its questions")
    add("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    words = [*([options.name] if options.name else []), *options.words, *options.extra]
    takes = {"list": "no name", "save": "a name", "run": "a name"}.get(options.action, "one name")
    if (options.action == "list") == bool(words) or (takes == "one name" and words[1:]):
        raise OrvimaError("bad_argument", f"`recipe {options.action}` takes {takes}.")
    if options.action == "run":
        return follow(inputs, options.json, command="recipe", goal=words[0], values=assignments(words[1:], str.lower))
    from orvima.recipes.store import Entry, RecipeStore

    recipe_store = RecipeStore.of(inputs.settings())
    if options.action == "list":
        return _list(recipe_store, options.json)
    if options.action == "review":
        return _review(recipe_store, recipe_store.entry(words[0]))
    if options.action == "save":
        return _save(recipe_store, words[0], assignments(words[1:], str.lower), options)
    if options.action == "show":
        path = Path(words[0])
        _show(Entry.read(path) if path.suffix and path.is_file() else recipe_store.entry(words[0]), options.json)
        return 0
    deletes = options.action == "delete"
    entry = recipe_store.delete(words[0]) if deletes else recipe_store.withdraw_review(words[0])
    said = f"Deleted {entry.path}." if deletes else f"{entry.name} will not run until it is reviewed again."
    print(json.dumps({"ok": True, "name": entry.name}, ensure_ascii=False) if options.json else printable(said))
    return 0


def _list(recipe_store: "RecipeStore", as_json: bool) -> int:
    entries = recipe_store.entries()
    if as_json:
        print(json.dumps({"recipes": [each.facts() for each in entries]}, ensure_ascii=False))
        return 0
    if not entries:
        print("There are no recipes. After a run or an MCP session, use `orvima recipe save NAME`.")
    width = max((len(each.name) for each in entries), default=0)
    for each in entries:
        state = "reviewed" if each.reviewed else "unreviewed" if each.recipe else "broken"
        about = (each.recipe.description or ", ".join(each.recipe.goals[:1])) if each.recipe else each.problem
        print(printable(f"{each.name:<{width}}  {state:<10}  {' '.join(about.split())}"))
    return 0


def _show(entry: "Entry", as_json: bool = False, advise: bool = True, notes: Sequence[str] = ()) -> None:
    from orvima.recipes.store import in_words

    recipe = entry.usable()
    if as_json:
        content = recipe.model_dump(mode="json", exclude_defaults=True)
        content |= {"name": entry.name, "path": str(entry.path), "reviewed": entry.reviewed}
        content |= {"notes": notes} if notes else {}
        print(json.dumps(content, ensure_ascii=False))
        return
    print(entry.path, *(f"  {line}" for line in in_words(recipe)), *notes, sep="\n")
    if advise:
        print(
            "Reviewed." if entry.reviewed else f"It runs once you have reviewed it: orvima recipe review {entry.name}"
        )


def _on_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def _review(recipe_store: "RecipeStore", entry: "Entry") -> int:
    if not _on_terminal():
        raise OrvimaError("blocked", "A person reviews a recipe: run this on a terminal, or use the dashboard.")
    _show(entry, advise=False)
    print("Let Orvima run this whenever a goal fits it? Risky steps are still held. [y]es, [N]o: ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print("Left as it was.")
        return 1
    recipe_store.review(entry.name, entry.digest)
    print("Reviewed. Any edit undoes that.")
    return 0


def _save(recipe_store: "RecipeStore", name: str, values: dict[str, str], options: argparse.Namespace) -> int:
    from orvima.journal import runs
    from orvima.journal.store import Store
    from orvima.recipes.recording import record

    if not (path := recipe_store.home / "journal.sqlite3").exists():
        raise OrvimaError("not_found", "The journal holds no errand yet. Do one first.")
    with closing(Store(path)) as store:
        goal, steps = runs.recorded_steps(options.run, options.session, store)
    answers = assignments(options.answer, str.lower)
    while True:
        try:
            made = record(name, steps, options.goal or goal, values, answers)
            break
        except OrvimaError as error:
            if not (questions := error.facts.get("questions")):
                raise
            if options.json:
                print(json.dumps(error.reply(), ensure_ascii=False))
                return 1
            if not _on_terminal():
                print(*map(_question_text, questions), sep="\n", file=sys.stderr)
                raise OrvimaError("ambiguous", "Nothing was saved. Add --answer ID=ANSWER for each question.") from None
            answers[questions[0]["id"]] = _answer_to(questions[0])
    _show(recipe_store.save(name, made.recipe), options.json, notes=made.notes)
    return 0


def _question_text(question: Reply) -> str:
    choices = [(each["answer"], each["means"]) for each in question["choices"]]
    choices += [("WORDS", f"{question['other']}.")] if "other" in question else []
    lines = [f"{question['id']}: {question['text']}", *(f"  {answer:<5}  {means}" for answer, means in choices)]
    return printable("\n".join(lines))


def _answer_to(question: Reply) -> str:
    print(_question_text(question))
    while True:
        print("Your answer, or Enter to stop: ", end="", flush=True)
        if not (answer := sys.stdin.readline().strip()):
            raise OrvimaError("cancelled", "Nothing was saved.")
        if "other" in question or answer.lower() in (each["answer"] for each in question["choices"]):
            return answer
