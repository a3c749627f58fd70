"""Fifty kills of the real processes: `python -m benchmarks.faults`.

Each kind of job is killed once, at its worst moments. The other kills strike at random during an import of their own.
Most of a trial is waiting for a dead worker's lease to run out, so several libraries are tried side by side, and leases
are shortened unless `--real-leases` is given.
The exit status is 1 if anything was lost, doubled or left behind, or if work took over a minute to resume.
"""

import argparse
import math
import random
import shutil
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests import faults, killed_jobs
from tests.service import SHORT_WAITS, Service, reachable_folder

RESUME_WITHIN = 60
OTHER_FAULTS = {"messages wiped": faults.wipe_messages, "disk full": faults.fill_disk}
JOBS = [f"job: {kind}" for kind in killed_jobs.TRIALS]
Plan = list[tuple[int, str, float]]  # each trial's number, its fault, and how far into the import that strikes
Results = list[tuple[str, faults.Outcome]]
Environment = dict[str, str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50, help=f"of which {len(JOBS)} are of jobs")
    parser.add_argument("--documents", type=int, default=2000, help="in each import")
    parser.add_argument(
        "--libraries", type=int, default=2, help="side by side for the jobs, and as many for the others"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--real-leases", action="store_true")
    parser.add_argument("--only", nargs="+", choices=[*killed_jobs.TRIALS, *faults.KILLS], help="each of these once")
    options = parser.parse_args()
    env, step = {} if options.real_leases else SHORT_WAITS, options.libraries

    chance, others = random.Random(options.seed), max(options.kills - len(JOBS), 0)
    victims = (list(faults.KILLS) * others)[:others]  # each kind equally often, in a random order
    chance.shuffle(victims)
    kinds = [kind for kind in killed_jobs.TRIALS if kind in (options.only or [kind])]
    victims = [name for name in options.only if name in faults.KILLS] if options.only else victims
    plan = [(number, victim, chance.uniform(0.02, 0.6)) for number, victim in enumerate(victims)]
    runs = [partial(try_jobs, own, env) for at in range(step) if (own := kinds[at::step])]
    runs += [partial(try_kills, part, options.documents, env) for at in range(step) if (part := plan[at::step])]
    runs += [] if options.only else [partial(try_other_faults, env)]
    with ThreadPoolExecutor(len(runs)) as pool:
        results = [result for run in list(map(pool.submit, runs)) for result in run.result()]
    print(f"Leases last {faults.lease_seconds(env):g} s{', instead of 30' if env else ''}.\n")
    print_table(results)
    sys.exit(any(outcome.problems for _, outcome in results))


def try_jobs(kinds: list[str], env: Environment) -> Results:
    with killed_jobs.library(env) as library:
        return [judged(library.service, f"job: {kind}", partial(library.run, kind)) for kind in kinds]


def try_kills(plan: Plan, documents: int, env: Environment) -> Results:
    with Service(env=env) as service:
        return try_plan(service, plan, documents)


def try_other_faults(env: Environment) -> Results:
    folder = reachable_folder()
    try:
        with faults.small_disk(folder) as mounted, Service(home=folder / "home", env=env) as service:
            if not mounted:
                print("A full disk is not tried: a small filesystem cannot be mounted here.", file=sys.stderr)
            plan = [(-1, "messages wiped", 0.2), (-2, "disk full", 0.1)]
            return try_plan(service, plan if mounted else plan[:1], 5000)
    finally:
        shutil.rmtree(folder)


def try_plan(service: Service, plan: Plan, documents: int) -> Results:
    faults.teach(service)
    results = []
    for number, name, at in plan:
        trial = faults.Trial(service, f"trial{number}", documents, seed=number)
        results.append(judged(service, name, partial(trial.run, (faults.KILLS | OTHER_FAULTS)[name], at)))
    service.stop()
    if left := service.processes():
        results[-1][1].problems.append(f"left after Ctrl-C: {left}")
    return results


def judged(service: Service, name: str, trial: Callable[[], faults.Outcome]) -> tuple[str, faults.Outcome]:
    try:
        outcome = trial()
    except (AssertionError, LookupError, TimeoutError) as error:
        outcome = faults.Outcome(0, math.inf, [repr(error)])
    if outcome.resumed_after > RESUME_WITHIN:
        outcome.problems.append("work took over a minute to resume")
    print(f"{name}: {outcome.resumed_after:.0f} s, {outcome.problems or 'unharmed'}", file=sys.stderr)
    if outcome.problems:
        print(service.output[-1500:], file=sys.stderr)
    return name, outcome


def print_table(results: Results) -> None:
    groups = defaultdict(list)
    for name, outcome in results:
        groups[name].append(outcome)
    groups["all kills"] = [outcome for name, outcome in results if name not in OTHER_FAULTS]
    print("| Killed, or other fault | Trials | Passed | Documents acknowledged | Resumed: median | longest |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in (*faults.KILLS, *JOBS, "all kills", *OTHER_FAULTS):
        if outcomes := groups[name]:
            waits = [outcome.resumed_after for outcome in outcomes]
            unharmed = sum(not outcome.problems for outcome in outcomes)
            documents = sum(outcome.acknowledged for outcome in outcomes)
            times = f"{statistics.median(waits):.0f} s | {max(waits):.0f} s"
            print(f"| {name} | {len(outcomes)} | {unharmed} | {f'{documents:,}' if documents else ''} | {times} |")


if __name__ == "__main__":
    main()
