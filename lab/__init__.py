"""One module an experiment: `lab/inside/ch04_softmax/softmax.py` writes `lab/out/softmax.json`."""
