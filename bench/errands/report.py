"""Prints the sums as Markdown, with Orvima's share of the best peer's on each measure."""

OURS = "Orvima"
# Each measure, with the target for that share.
_MEASURES = {"calls": 1 / 2, "characters": 1 / 3, "seconds": 1 / 2}


def print_report(title, results):
    by_contender = {}
    for result in results:
        by_contender.setdefault(result.contender, []).append(result)
    print(
        f"\n## {title}\n\n| | Completed | Calls | Characters | Sent | Received | Seconds |\n|---|---|---|---|---|---|---|"
    )
    for name, own in by_contender.items():
        counts = " | ".join(f"{_sum(own, each):,}" for each in ("calls", "characters", "sent", "received"))
        done = sum(not result.failure for result in own)
        print(f"| {name} | {done} of {len(own)} | {counts} | {_sum(own, 'seconds'):.1f} |")
    print()
    if ours := by_contender.pop(OURS, None):
        print(f"The gate asked {sum(result.questions for result in ours)} times.")
        for measure, target in _MEASURES.items():
            if shares := [(share, name) for name, own in by_contender.items() if (share := _share(ours, own, measure))]:
                share, name = max(shares)
                print(f"- {measure}: {share:.2f} of the best peer's, {name} (target {target:.2f})")
    for result in results:
        if result.failure:
            print(f"- {result.contender} did not {result.errand.name}: {result.failure[:200]}")


def _sum(results, measure):
    return sum(getattr(result.cost, measure) for result in results)


def _share(ours, theirs, measure):
    """Over the errands that both completed, since one that was given up has cost too little or too much."""
    pairs = [(one, other) for one, other in zip(ours, theirs, strict=True) if not (one.failure or other.failure)]
    return _sum([one for one, _ in pairs], measure) / _sum([other for _, other in pairs], measure) if pairs else None
