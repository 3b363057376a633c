"""The package's version, which stored leagues and reports record."""

VERSION = "0.2.0"
