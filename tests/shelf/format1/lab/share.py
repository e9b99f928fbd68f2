"""How large is the share?"""

from shelf import Lab

PRECISION = {"share": 0.001, "probe": 0.001}


def measure(lab):
    return {"share": int(lab.input("count.txt").read_text()) / 8}


def probe(lab):
    return {"eighth": 1 / 8}


if __name__ == "__main__":
    Lab.main(measure, probe)
