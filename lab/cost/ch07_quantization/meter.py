"""The energy that one NVIDIA board draws, read through NVML. Needs no torch."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pynvml

from shelf import Unavailable

SAMPLE_SECONDS = 0.02
MILLI = 1e-3  # NVML counts in millijoules and milliwatts.
NOT_SEEN = "the processor, the main memory, the disks, the power supply's losses and the cooling"

Work = Callable[[], object]


@dataclass(frozen=True)
class Reading:
    joules: float
    seconds: float

    @property
    def watts(self) -> float:
        return self.joules / self.seconds

    def above(self, idle: "Reading") -> float:
        """The joules beyond those that the board would have drawn anyway in the same time."""
        return self.joules - idle.watts * self.seconds


class Meter:
    """Reads the board's running total of energy, or samples its power if it keeps no total.

    A board updates either figure only several times a second, so meter work that lasts seconds.
    The work must wait for the device before it returns.
    """

    def __init__(self, board: Any) -> None:
        self._board = board
        try:
            pynvml.nvmlDeviceGetTotalEnergyConsumption(board)
            self.method, self._joules = "energy counter", self.counted_joules
        except pynvml.NVMLError_NotSupported:
            pynvml.nvmlDeviceGetPowerUsage(board)
            self.method, self._joules = "sampled power", self.sampled_joules

    def read(self, work: Work) -> Reading:
        started = time.perf_counter()
        joules = self._joules(work)
        return Reading(joules, time.perf_counter() - started)

    def counted_joules(self, work: Work) -> float:
        before = pynvml.nvmlDeviceGetTotalEnergyConsumption(self._board)
        work()
        after = pynvml.nvmlDeviceGetTotalEnergyConsumption(self._board)
        if after <= before:
            raise Unavailable("the board's energy counter did not advance; meter a longer job")
        return float((after - before) * MILLI)

    def sampled_joules(self, work: Work) -> float:
        finished = threading.Event()

        def sample() -> tuple[float, float]:
            return time.perf_counter(), pynvml.nvmlDeviceGetPowerUsage(self._board) * MILLI

        def keep_sampling() -> None:
            while not finished.wait(SAMPLE_SECONDS):
                samples.append(sample())

        samples = [sample()]
        with ThreadPoolExecutor(1) as pool:
            sampling = pool.submit(keep_sampling)
            try:
                work()
            finally:
                finished.set()
            sampling.result()
        seconds, watts = zip(*samples, sample(), strict=True)
        return float(np.trapezoid(watts, seconds))


@contextmanager
def open_meter(uuid: str) -> Iterator[Meter]:
    """The meter of one board, by UUID because NVML and CUDA can number the boards differently."""
    try:
        pynvml.nvmlInit()
        try:
            yield Meter(pynvml.nvmlDeviceGetHandleByUUID(uuid))
        finally:
            pynvml.nvmlShutdown()
    except pynvml.NVMLError as error:
        raise Unavailable(f"NVML cannot meter this GPU ({error})") from None
