"""hdatune summary"""

OPTIONS = ("dates",)


def summary() -> None:
    raise NotImplementedError
