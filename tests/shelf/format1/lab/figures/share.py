from matplotlib.figure import Figure

from lab.figures.style import COLOUR


def draw_tint(share):
    return Figure((share["share"], 1), facecolor=COLOUR)
