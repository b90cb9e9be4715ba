"""hdatune homes sensors"""

OPTIONS = ("dates",)


def sensors() -> None:
    raise NotImplementedError
