"""python -m bench.miniwob [TASK...] [--seeds N] [--first-seed S] [--trace] [--look]"""

import argparse
import fnmatch
import random

from bench.miniwob.harness import open_arena, task_names
from bench.miniwob.solvers import load_solvers
from bench.miniwob.unsolved import UNSOLVED


def report(tasks, wins, rounds):
    unsolved = [task for task in tasks if wins.get(task) != rounds]
    print(f"\nSolved on all {rounds} seeds: {len(tasks) - len(unsolved)} of {len(tasks)} tasks")
    for task in unsolved:
        score = f"{wins[task]}/{rounds}" if task in wins else "no solver"
        print(f"  {task:30} {score:10} {': '.join(UNSOLVED.get(task, ()))}".rstrip())


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.miniwob")
    parser.add_argument(
        "tasks", nargs="*", metavar="TASK", help="a name or a pattern such as 'click-*'; all by default"
    )
    parser.add_argument("--seeds", type=int, default=5, metavar="N", help="episodes a task")
    parser.add_argument(
        "--first-seed", type=int, default=random.randrange(10**6), metavar="S", help="random by default"
    )
    parser.add_argument("--trace", action="store_true", help="print every call and reply")
    parser.add_argument("--look", action="store_true", help="only print each task's instruction and outline")
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds must be at least 1")
    names = task_names()
    if unknown := [each for each in options.tasks if not fnmatch.filter(names, each)]:
        parser.error(f"no such task: {', '.join(unknown)}")
    tasks = sorted({name for each in options.tasks or ["*"] for name in fnmatch.filter(names, each)})
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    if options.look:
        with open_arena(trace=True) as arena:
            for task in tasks:
                arena.play(task, seeds[0], lambda player: player.look())
        return

    print("MiniWoB++ with scripted solvers: whether the tools are sufficient, not a model's skill.")
    print(f"Seeds {seeds[0]} to {seeds[-1]}\n")
    solvers, wins = load_solvers(), {}
    with open_arena(options.trace) as arena:
        for task in filter(solvers.get, tasks):
            losses = {seed: why for seed in seeds if (why := arena.play(task, seed, solvers[task]))}
            wins[task] = len(seeds) - len(losses)
            print(f"{task:32} {wins[task]}/{len(seeds)}", flush=True)
            for seed, why in losses.items():
                print(f"    seed {seed}: {why[:300]}", flush=True)
    report(tasks, wins, len(seeds))


if __name__ == "__main__":
    main()
