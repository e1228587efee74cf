"""Reads `cuobjdump -sass`, and reports each spill of a tensor-core result that may not be there yet.

Where a loop ends with an mma and begins by spilling its accumulator, ptxas 13.0 can leave out the
wait for the mma's scoreboard. The spill then saves the old sum, and the kernel loses terms.
"""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

NO_SCOREBOARD = 7
# From sm_70, an instruction has two words, and the second holds its scheduling bits.
LISTED = re.compile(r"/\*([0-9a-f]+)\*/\s+(.*?) *;\s*/\* 0x\w+ \*/\s*/\* 0x(\w+) \*/")
MMA = re.compile(r"([DHIQ])MMA\.(\S+) R(\d+)")
SPILL = re.compile(r"STL(?:\.(64|128))?\S* \[.*\], R(\d+)")
COUNTED_WAIT = re.compile(r"DEPBAR\.LE SB(\d), 0x(\w+)")
JUMP = re.compile(r"BRA.* 0x(\w+)$")
ALWAYS_LEAVES = re.compile(r"EXIT$|RET|BRA 0x")
SIZE = 16


class Instruction(NamedTuple):
    text: str
    signals: int  # the scoreboard that tells when its result is written
    awaits: int  # a bit for each scoreboard


def instructions_of(listing: str) -> dict[int, Instruction]:
    return {
        int(place, 16): Instruction(text, int(word, 16) >> 46 & 7, int(word, 16) >> 52 & 63)
        for place, text, word in LISTED.findall(listing)
    }


def results_of(text: str) -> range:
    mma = MMA.search(text)
    if not mma:
        return range(0)
    unit, shape, first = mma.groups()
    entries = 4 if shape.startswith("16") else 2
    return range(int(first), int(first) + entries * (2 if unit == "D" else 1))


def spilled_by(text: str) -> range:
    spill = SPILL.search(text)
    return range(int(spill[2]), int(spill[2]) + int(spill[1] or 32) // 32) if spill else range(0)


def early_spills(code: dict[int, Instruction], mma: int) -> Iterator[int]:
    """Follows every path from an mma to a wait. Later ones end after it, so a wait for them serves."""
    results, own = set(results_of(code[mma].text)), code[mma].signals
    paths, seen = [(mma + SIZE, 1 << own, 0)], set()
    while paths:
        place, scoreboards, later = path = paths.pop()
        if path in seen or place == mma or place not in code:
            continue
        seen.add(path)
        text, signals, awaits = code[place]
        counted = COUNTED_WAIT.search(text)
        if awaits & scoreboards or (
            counted and int(counted[1]) == own and int(counted[2], 16) <= later
        ):
            continue
        if results.intersection(spilled_by(text)):
            yield place
        if results.intersection(results_of(text)):
            continue
        if results_of(text) and signals != NO_SCOREBOARD:
            scoreboards, later = scoreboards | 1 << signals, min(later + (signals == own), 64)
        if jump := JUMP.search(text):
            paths.append((int(jump[1], 16), scoreboards, later))
        if not ALWAYS_LEAVES.match(text):
            paths.append((place + SIZE, scoreboards, later))


def main() -> int:
    kernels = sys.stdin.read().split("Function : ")[1:]
    if not kernels:
        sys.exit("the input has no kernel")
    faults = 0
    for listing in kernels:
        code = instructions_of(listing) if "MMA" in listing and "STL" in listing else {}
        for mma, (text, signals, _) in code.items():
            if signals != NO_SCOREBOARD and results_of(text):
                for spill in sorted(set(early_spills(code, mma))):
                    print(
                        f"{listing.split()[0]}: {spill:x} {code[spill].text} may precede {mma:x} {text}"
                    )
                    faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
