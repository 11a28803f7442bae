"""`scotoma align`."""


def align() -> None:
    raise NotImplementedError
