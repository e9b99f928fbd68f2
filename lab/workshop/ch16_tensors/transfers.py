"""On a GPU, how long does one matrix product seem to take, by where we start and stop the clock?

Three clocks: one that does not wait for the device, one that does, and one that also counts
sending the matrix there and fetching the answer. It needs a CUDA or MPS device.
"""

from timeit import repeat
from typing import Any

import torch

from lab.kit.devices import choose_device, synchronise
from lab.kit.stats.repeats import summarise
from shelf import Lab, Unavailable

WIDTH = 2048
CALLS, WARM_UP = 30, 10

PRECISION = {"milliseconds": "30%"}  # Provisional: set it from the spread on your own device.
VARIES = ["milliseconds"]
FINDINGS = """
The median time of one product of matrices of width {width:,d}:
Without waiting for the device: {milliseconds.queued.median:.2g} ms.
Waiting for it: {milliseconds.waited.median:.2g} ms.
With the journey there and back: {milliseconds.round_trip.median:.2g} ms.
"""


def three_clocks(device: torch.device, width: int) -> dict[str, Any]:
    at_home = torch.randn(width, width)
    there = at_home.to(device)

    def queued() -> torch.Tensor:
        return there @ there

    def waited() -> None:
        queued()
        synchronise(device)

    def round_trip() -> torch.Tensor:
        sent = at_home.to(device)
        return (sent @ sent).cpu()  # Fetching the answer has to wait for it.

    clocks = {}
    for work in (queued, waited, round_trip):
        # Waiting beforehand too keeps the last call's unfinished work off this call's clock.
        seconds = repeat(work, lambda: synchronise(device), repeat=CALLS, number=1)
        clocks[work.__name__] = summarise([1000 * each for each in seconds[WARM_UP:]])
    return clocks


def measure(lab: Lab) -> dict[str, Any]:
    device = choose_device()
    if device.type == "cpu":
        raise Unavailable("it needs a CUDA or MPS device, and this run had only a CPU")
    return {"width": WIDTH, "milliseconds": three_clocks(device, WIDTH)}


if __name__ == "__main__":
    Lab.main(measure)
