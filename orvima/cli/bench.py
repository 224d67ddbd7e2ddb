"""Measure a brain's pass rate on tasks that the site itself judges."""

import argparse
import json
import sys
import textwrap

from orvima.cli.terminal import count_up_to, one_line
from orvima.errors import OrvimaError, Reply, expected, leaves
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It uses the simulator, unless --mode real, --browser or --headless asks for a browser."
    add = parser.add_argument
    add("tasks", metavar="TASK", nargs="*", default=[], help="names, or patterns such as 'buy-*' (default: all)")
    add("--brain", choices=("recipes", "model"), help="the shipped recipes (default), or the ORVIMA_LLM_* model")
    add("--suite", choices=("acme", "miniwob"), default="acme", help="miniwob needs a browser and a model")
    add("--seed", metavar="N", type=int, default=1, help="decides wordings and values (default: 1)")
    add(
        "--rounds", metavar="N", type=count_up_to(100), default=1, help="run each task on N seeds in a row (default: 1)"
    )
    add("--jobs", metavar="N", type=count_up_to(100), default=4, help="trials at once (default: 4)")
    add("--json", action="store_true", help="print the report as one JSON object")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    import trio
    from rich.console import Console
    from rich.progress import Progress

    from orvima.agent.goals import NO_MODEL
    from orvima.agent.trials.runner import Contender
    from orvima.hub.bench import Plan, measure

    settings, flags, miniwob = inputs.settings(), inputs.flags, options.suite == "miniwob"
    if miniwob and (settings.demo or options.brain == "recipes"):
        raise OrvimaError("bad_argument", "MiniWoB++ needs a real browser and a model.")
    contender = Contender("the shipped Acme recipes, with no model", recipes=True)
    if miniwob or options.brain == "model":
        if not settings.llm_base:
            raise OrvimaError("unavailable", NO_MODEL)
        contender = Contender(f"model {settings.llm_model}")
    real = not settings.demo and (miniwob or any(flags.get(each) for each in ("mode", "browser", "headless")))
    seeds = range(options.seed, options.seed + options.rounds)
    plan = Plan(contender, options.suite, options.tasks, seeds, options.jobs, real)

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        job = bar.add_task("Starting", total=None)

        def progress(trial: Reply, total: int) -> None:
            bar.update(job, total=total, advance=1, description=f"{trial['task']:<28}")
            if bar.disable:
                print(f"{bar.tasks[0].completed:.0f}/{total} {trial['task']}: {_word(trial)}", file=sys.stderr)

        try:
            report = trio.run(measure, settings, plan, progress)
        except BaseExceptionGroup as group:
            interrupts = [each for each in leaves(group) if isinstance(each, KeyboardInterrupt)]
            raise (interrupts[0] if interrupts else expected(group) or group) from None
    if options.json:
        print(json.dumps(report, ensure_ascii=False))
    else:
        _show(report)
        if contender.recipes:
            print("This measures the recipes and the loop, not a model. For a model, add --brain model.")
    return 0


def _word(trial: Reply) -> str:
    return "pass" if trial["passed"] else "FAIL"


def _show(report: Reply) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    counts = ["steps", *(["turns", "tokens"] if report["turns"] else [])]
    table = Table("Task", "Kind", "Result", *map(str.capitalize, counts), "Goal", box=None, pad_edge=False)
    for trial in report["trials"]:
        result = Text(_word(trial), "green" if trial["passed"] else "bold red")
        table.add_row(
            trial["task"], trial["kind"], result, *(f"{trial[each]:,}" for each in counts), Text(trial["goal"])
        )
    Console(width=None if sys.stdout.isatty() else 160).print(table)
    if failed := [each for each in report["trials"] if not each["passed"]]:
        print("\nWhy they failed:")
    for trial in failed:
        reason = one_line(trial["failure"])
        print(f"  {trial['task']}, seed {trial['seed']}: {textwrap.shorten(reason, 240, placeholder='…')}")
    kinds = ", ".join(f"{kind} {each['passed']}/{each['total']}" for kind, each in report["kinds"].items())
    tokens = f"; {report['turns']:,} turns of the model, {report['tokens']:,} tokens" if report["turns"] else ""
    print(f"\nPassed {report['passed']} of {report['total']} ({report['pass_rate']:.0%}): {kinds}")
    print(f"Failed yet claimed to be done: {report['false_claims']}")
    print(f"Brain: {report['brain']}")
    print(f"Browser: {report['browser']}; from seed {report['seeds'][0]}; {report['seconds']} s{tokens}")
