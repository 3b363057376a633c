"""The kinds of network that can be trained, each behind the one interface of `base`."""
