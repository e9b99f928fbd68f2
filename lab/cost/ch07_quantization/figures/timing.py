"""The figure for seconds a token."""

from typing import Any

from matplotlib.figure import Figure

from lab.cost.ch07_quantization.figures.spread import bar_with_range
from lab.figures.style import GREY, SIZE_COLOURS, canvas


def draw_writing(timing: dict[str, Any], through_ollama: dict[str, Any]) -> Figure:
    figure, axes = canvas(height=3.3)
    for role, model in timing["models"].items():
        for form in ("fp32", "bf16"):
            label = f"{role.capitalize()}, {form.upper()} ({model[form]['bytes'] / 1e9:.2f} GB)"
            bar_with_range(axes, label, model[form]["write"], SIZE_COLOURS[role])
    served = through_ollama["quantized"]
    label = f"Large, Ollama {served['quantization']} ({served['bytes'] / 1e9:.2f} GB)"
    bar_with_range(axes, label, served["write"], GREY)
    axes.set_xlabel("Seconds to write one token")
    axes.invert_yaxis()
    return figure
