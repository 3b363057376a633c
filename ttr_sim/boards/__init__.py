"""Boards: the shipped ones, and anyone's own from CSV, TSV or JSON."""

from ttr_sim.boards._board import Board
from ttr_sim.boards._load import load_board
from ttr_sim.boards._parts import City, Route, Ticket

__all__ = ["Board", "City", "Route", "Ticket", "load_board"]
