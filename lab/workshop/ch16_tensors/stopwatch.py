"""How long does a small network take to find its gradients, and how can a clock mislead us?

We time the very first call and many later ones, on one CPU thread. Then we hand the same work to a
background thread, and stop the clock without and with waiting for the answer.
"""

from concurrent.futures import ThreadPoolExecutor
from timeit import repeat
from typing import Any

import torch
from torch import nn

from lab.kit.stats.repeats import summarise
from shelf import Lab

WIDTH, BATCH = 256, 64
CALLS, WARM_UP = 60, 10

# Over three new processes the medians moved by up to 9%, and the first call by up to 18%.
# The slowest of the threaded calls moved further, and the book does not cite those.
PRECISION = {"milliseconds": "30%"}
VARIES = ["milliseconds"]
FINDINGS = """
The first call took {milliseconds.warm_up[0]:.2g} ms, and the median warm call \
{milliseconds.both.median:.2g} ms.
The forward pass alone took {milliseconds.forward.median:.2g} ms.
On a second thread, the clock read {milliseconds.queued.median:.2g} ms without waiting, and \
{milliseconds.waited.median:.2g} ms with.
"""


def timings(work: Any, setup: Any = "pass") -> list[float]:
    """Milliseconds for each call. `setup` runs before each, off the clock."""
    return [1000 * seconds for seconds in repeat(work, setup, repeat=CALLS, number=1)]


def measure(lab: Lab) -> dict[str, Any]:
    torch.set_num_threads(1)
    network = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
    inputs = torch.randn(BATCH, WIDTH)

    def forward() -> torch.Tensor:
        return network(inputs).square().mean()

    def both_passes() -> None:
        network.zero_grad()
        forward().backward()

    calls = {"both": timings(both_passes), "forward": timings(forward)}
    with ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,)) as worker:

        def drain() -> None:
            worker.submit(int).result()

        calls["queued"] = timings(lambda: worker.submit(both_passes), setup=drain)
        calls["waited"] = timings(lambda: worker.submit(both_passes).result(), setup=drain)
    warm = {name: summarise(times[WARM_UP:]) for name, times in calls.items()}
    return {
        "parameters": sum(weights.numel() for weights in network.parameters()),
        "batch": BATCH,
        "warm_up_calls": WARM_UP,
        "timed_calls": CALLS - WARM_UP,
        "milliseconds": {"warm_up": calls["both"][:WARM_UP]} | warm,
    }


if __name__ == "__main__":
    Lab.main(measure)
