"""`python -m tests.simulator [LIVES [FIRST_SEED]]` plays lives on every core."""

import sys
from multiprocessing import Pool

from tests.simulator.in_memory import play, shrunk
from tests.simulator.life import plan_of

_SHOWN = 5


def wrong_seeds(seeds):
    return [seed for seed in seeds if play(plan_of(seed))]


def main(lives=100_000, first=0):
    seeds = range(first, first + lives)
    with Pool() as pool:
        parts = pool.map(wrong_seeds, [seeds[at : at + 1000] for at in range(0, lives, 1000)])
    wrong = [seed for part in parts for seed in part]
    for seed in wrong[:_SHOWN]:
        print(f"Seed {seed}:\n{play(shrunk(plan_of(seed)))}\n")
    print(f"{lives:,} lives, {len(wrong):,} wrong")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
