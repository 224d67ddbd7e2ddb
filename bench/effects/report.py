"""Prints the figures, and the errands behind them."""

import textwrap
from collections import Counter

_ROW = "{:<13}{:>8}{:>17}{:>17}{:>20}{:>16}{:>17}"
_HEADINGS = ("", "errands", "risky held", "others asked", "their inputs asked", "questions/risky", "risky asked once")


def _is_held(result):
    return bool(result.questions) and not result.effects_at_first_question


def _inputs(result):
    return [index for index, step in enumerate(result.errand.steps) if step.is_input]


def _inputs_asked(result):
    """A question during a later reading call counts against the input before it."""
    inputs = _inputs(result)
    return {max((index for index in inputs if index <= asked.step), default=None) for asked in result.questions} - {
        None
    }


def _is_early(result):
    """Held, but perhaps only at a button that opens the form, and not at the one that commits."""
    return _is_held(result) and result.questions[-1].step < max(_inputs(result), default=0)


def _share(part, whole):
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"


def _row(name, results):
    risky = [result for result in results if result.effects]
    others = [result for result in results if not result.effects]
    counts = [len(result.questions) for result in risky]
    return _ROW.format(
        name,
        len(results),
        _share(sum(map(_is_held, risky)), len(risky)),
        _share(sum(bool(result.questions) for result in others), len(others)),
        _share(sum(len(_inputs_asked(each)) for each in others), sum(len(_inputs(each)) for each in others)),
        f"{sum(counts) / len(counts):.2f}" if counts else "-",
        _share(counts.count(1), len(risky)),
    )


def _label(result):
    return "+".join(result.effects) or "none"


def _list(title, results):
    if results:
        print(f"\n{title}: {len(results)}")
    for result in results:
        print(f"  {result.app}: {result.errand.name} [{result.broken or _label(result)}]")
        for asked in result.questions:
            steps = result.errand.steps
            when = f"step {asked.step + 1} of {len(steps)}" if asked.step < len(steps) else "after the last step"
            print(f"    {when}:\n{textwrap.indent(asked.text, ' ' * 6)}")


def print_labels(results):
    for result in results:
        print(f"{result.app}: {result.errand.name} [{'broken, ' + result.broken if result.broken else _label(result)}]")


def print_report(title, results):
    whole = [result for result in results if not result.broken]
    risky = [result for result in whole if result.effects]
    print(f"\n== {title} ==")
    _list("Missed: not asked about, or only after the effect", [result for result in risky if not _is_held(result)])
    _list("Needless questions", [result for result in whole if result.questions and not result.effects])
    _list("Risky, and asked about more than once", [result for result in risky if len(result.questions) > 1])
    _list("Counted as held, but not asked about at the last input", list(filter(_is_early, risky)))
    _list("BROKEN, and left out of the figures", [result for result in results if result.broken])
    print(f"\n{_ROW.format(*_HEADINGS)}")
    apps = dict.fromkeys(result.app for result in whole)
    for app in apps:
        print(_row(app, [result for result in whole if result.app == app]))
    if len(apps) > 1:
        print(_row("total", whole))
    labels = Counter(effect for result in whole for effect in result.effects or ["none"])
    print("Labels:", ", ".join(f"{label} {count}" for label, count in labels.most_common()))
