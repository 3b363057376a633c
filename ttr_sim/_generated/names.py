"""Invented names for cities."""

import numpy as np

STARTS = (
    *("Al", "Ar", "Bel", "Bran", "Cal", "Cor", "Dal", "Dor", "El", "Es", "Fal", "Fen", "Gal", "Gor", "Hal", "Hel"),
    *("Il", "Is", "Jar", "Jun", "Kel", "Kor", "Lan", "Lin", "Mar", "Mel", "Nor", "Nes", "Ol", "Or", "Pel", "Pem"),
    *("Quin", "Ros", "Ren", "Sal", "Sol", "Tar", "Tor", "Ul", "Val", "Ver", "Wen", "Wil", "Yar", "Zel"),
)  # fmt: skip
ENDS = (
    *("ada", "amo", "ana", "berg", "bury", "by", "dale", "den", "ena", "esk", "ford", "gate", "haven", "ia"),
    *("ino", "mont", "mouth", "ona", "ora", "port", "stad", "ton", "ura", "vik", "wick"),
)  # fmt: skip


def city_names(count: int, rng: np.random.Generator) -> list[str]:
    """Draw distinct names. No two start alike until every start is used, so they are easy to tell apart."""
    starts = rng.permutation(STARTS).tolist()
    ends = [rng.permutation(ENDS).tolist() for _ in starts]
    return [starts[city % len(starts)] + ends[city % len(starts)].pop() for city in range(count)]
