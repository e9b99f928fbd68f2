"""What is twice the share?"""

from shelf import Lab

PRECISION = {"twice": 0.002}


def measure(lab):
    return {"twice": 2 * lab.result("share")["share"], "of": "the share"}


if __name__ == "__main__":
    Lab.main(measure)
