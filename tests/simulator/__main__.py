"""`python -m tests.simulator [LIVES]` plays lives in memory, and tells the first wrong ones."""

import argparse
import sys
from multiprocessing import Pool

from tests.simulator.life import plan_of
from tests.simulator.play import play, story_of

_SHOWN, _LIVES_PER_TASK = 5, 500


def wrong_seeds(seeds):
    return [seed for seed in seeds if play(plan_of(seed))]


def main():
    parser = argparse.ArgumentParser("python -m tests.simulator")
    parser.add_argument("lives", type=int, nargs="?", default=100_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--processes", type=int, help="one for each core by default")
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.lives)
    tasks = [seeds[at : at + _LIVES_PER_TASK] for at in range(0, len(seeds), _LIVES_PER_TASK)]
    with Pool(asked.processes) as pool:
        wrong = [seed for part in pool.imap(wrong_seeds, tasks) for seed in part]
    for seed in wrong[:_SHOWN]:
        print(f"Seed {seed}:\n{story_of(plan_of(seed))}\n")
    if more := wrong[_SHOWN:][:100]:
        print("Other wrong seeds:", *more)
    print(f"{len(seeds):,} lives, {len(wrong):,} wrong")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
