"""Editions drawn at random: a map, its routes and tickets, and rules that suit them."""

from ttr_sim._generated.editions import random_edition
from ttr_sim._generated.maps import FAMILIES
