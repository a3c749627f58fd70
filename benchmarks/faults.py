"""Random kills of the real processes, each during an import of its own: `python -m benchmarks.faults`.

Most of a trial is waiting for a dead worker's lease to run out, so several libraries are tried side by side.
The exit status is 1 if anything was lost, doubled or left behind, or if work took over a minute to resume.
"""

import argparse
import math
import random
import shutil
import statistics
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from tests import faults
from tests.service import Service, reachable_folder

RESUME_WITHIN = 60
OTHER_FAULTS = {"messages wiped": faults.wipe_messages, "disk full": faults.fill_disk}
Plan = list[tuple[int, str, float]]  # each trial's number, its fault, and how far into the import that strikes
Results = list[tuple[str, faults.Outcome]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--documents", type=int, default=10_000, help="in each import")
    parser.add_argument("--libraries", type=int, default=3, help="how many run side by side")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--quick", action="store_true", help="each kind of kill once, on 3,000 documents")
    options = parser.parse_args()
    kills, documents = (len(faults.KILLS), 3000) if options.quick else (options.kills, options.documents)

    chance = random.Random(options.seed)
    victims = (list(faults.KILLS) * kills)[:kills]  # each kind equally often, in a random order
    chance.shuffle(victims)
    plan = [(number, victim, chance.uniform(0.02, 0.8)) for number, victim in enumerate(victims)]
    with ThreadPoolExecutor(options.libraries) as pool:
        runs = [pool.submit(try_kills, plan[at :: options.libraries], documents) for at in range(options.libraries)]
        runs.append(pool.submit(try_other_faults, documents))
        results = [result for run in runs for result in run.result()]
    print_table(results)
    sys.exit(any(outcome.problems for _, outcome in results))


def try_kills(plan: Plan, documents: int) -> Results:
    with Service() as service:
        return try_plan(service, plan, documents)


def try_other_faults(documents: int) -> Results:
    folder = reachable_folder()
    try:
        with faults.small_disk(folder) as mounted, Service(home=folder / "home") as service:
            if not mounted:
                print("A full disk is not tried: a small filesystem cannot be mounted here.", file=sys.stderr)
            plan = [(-1, "messages wiped", 0.2), (-2, "disk full", 0.1)]
            return try_plan(service, plan if mounted else plan[:1], documents)
    finally:
        shutil.rmtree(folder)


def try_plan(service: Service, plan: Plan, documents: int) -> Results:
    faults.teach(service)
    results = []
    for number, name, at in plan:
        trial = faults.Trial(service, f"trial{number}", documents, seed=number)
        try:
            outcome = trial.run((faults.KILLS | OTHER_FAULTS)[name], at)
        except (AssertionError, TimeoutError) as error:
            outcome = faults.Outcome(0, math.inf, [str(error)])
        if outcome.resumed_after > RESUME_WITHIN:
            outcome.problems.append("work took over a minute to resume")
        print(f"{name} at {at:.0%}: {outcome.resumed_after:.0f} s, {outcome.problems or 'unharmed'}", file=sys.stderr)
        if outcome.problems:
            print(service.output[-3000:], file=sys.stderr)
        results.append((name, outcome))
    service.stop()
    if results and (left := service.processes()):
        results[-1][1].problems.append(f"left after Ctrl-C: {left}")
    return results


def print_table(results: Results) -> None:
    groups = defaultdict(list)
    for name, outcome in results:
        groups[name].append(outcome)
    groups["all kills"] = [outcome for name, outcome in results if name in faults.KILLS]
    print("| Killed, or other fault | Trials | Passed | Documents acknowledged | Resumed: median | longest |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in (*faults.KILLS, "all kills", *OTHER_FAULTS):
        if outcomes := groups[name]:
            waits = [outcome.resumed_after for outcome in outcomes]
            unharmed = sum(not outcome.problems for outcome in outcomes)
            documents = sum(outcome.acknowledged for outcome in outcomes)
            times = f"{statistics.median(waits):.0f} s | {max(waits):.0f} s"
            print(f"| {name} | {len(outcomes)} | {unharmed} | {documents:,} | {times} |")


if __name__ == "__main__":
    main()
