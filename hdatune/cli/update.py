"""hdatune update"""

OPTIONS = ("dates",)


def update() -> None:
    raise NotImplementedError
