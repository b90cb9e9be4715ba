"""hdatune ask"""

OPTIONS = ("dates",)


def ask() -> None:
    raise NotImplementedError
