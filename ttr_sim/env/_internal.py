"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.env._arena import Arena
