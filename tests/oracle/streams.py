"""The documented random stream (splitmix64), so that the oracle can follow every shuffle."""

WORD = 2**64


class Stream:
    def __init__(self, state_in_hex):
        self.state = int(state_in_hex, 16)

    def below(self, n):
        self.state = (self.state + 0x9E3779B97F4A7C15) % WORD
        z = self.state
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9 % WORD
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB % WORD
        z ^= z >> 31
        return ((z >> 32) * n) >> 32

    def shuffled(self, items):
        items = list(items)
        for i in range(len(items) - 1, 0, -1):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]
        return items
