"""hdatune score"""

OPTIONS = ("dates",)


def score() -> None:
    raise NotImplementedError
