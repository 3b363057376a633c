"""Positions: a game's record as a JSON-ready dict, and back. docs/positions.md describes the format."""
