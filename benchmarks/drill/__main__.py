"""Three replicas behind nginx take 300 runs amid faults and a greedy user, and must lose none."""

import argparse
import signal
import statistics
import sys
import time

from benchmarks.drill.run import FULL, SHORT, Report, run_drill

_MOST_PROBLEMS = 20


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(1, 11), help="default: 1 to 10")
    parser.add_argument("--short", action="store_true", help="the size that the tests run")
    parser.add_argument("--no-fencing", action="store_true", help="show that the drill can fail")
    args = parser.parse_args()
    # Like Ctrl-C, so that the servers are stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    total = Report()
    for seed in args.seeds:
        began = time.monotonic()
        report = run_drill(seed, SHORT if args.short else FULL, fenced=not args.no_fencing)
        show(f"Seed {seed}, {time.monotonic() - began:.0f} s", report)
        for problem in report.problems[:_MOST_PROBLEMS]:
            print(f"  ! {problem}", flush=True)
        for name, value in vars(report).items():
            setattr(total, name, getattr(total, name) + value)
    show(f"All {len(args.seeds)} seeds", total)
    sys.exit(1 if total.problems else 0)


def show(title, report):
    print(f"{title}: {f'FAILED, {len(report.problems)} problems' if report.problems else 'passed'}")
    print("  " + ", ".join(f"{name} {count}" for name, count in sorted(report.counts.items())))
    for name, seconds in (("takeover", report.takeovers), ("cancel", report.cancels)):
        if seconds:
            spread = f"median {statistics.median(seconds):.3f} s, longest {max(seconds):.3f} s"
            print(f"  {name}: {spread}, of {len(seconds)}")
    sys.stdout.flush()


if __name__ == "__main__":
    main()
