"""Collecting on a Dask cluster, whose workers may share no disk with this machine."""

import copy
from contextlib import ExitStack

import cloudpickle

from ttr_sim._runner import Cluster
from ttr_sim._support.errors import InputError
from ttr_sim._training.collecting import Collector
from ttr_sim._training.settings import PAST, SELF
from ttr_sim.agents._internal import as_agent, users_modules


def open_cluster(collector: Collector, address: str) -> Cluster:
    """Send a collector to a cluster. Its agents go as objects, with their weights, and users' code goes by value."""
    settings = copy.copy(collector.settings)
    settings.opponents = tuple(
        each if each in (SELF, PAST) else as_agent(each) for each in settings.opponents
    )
    settings.teacher = None if settings.teacher is None else as_agent(settings.teacher)
    settings.critic, settings.loss = bool(settings.critic), bool(settings.loss)  # the workers call neither
    sent = Collector(collector.mix, settings, collector.network, collector.critic)
    sent.rivals = {label: as_agent(rival) for label, rival in collector.rivals.items()}
    for stored in filter(None, (sent.network, sent.critic)):
        stored.module.cpu()
    with ExitStack() as stack:
        for module in users_modules():
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            cloudpickle.dumps(sent)
        except Exception as error:
            raise InputError(f"cannot send the network and the agents to a cluster ({error})") from None
        return Cluster(sent, address, bytecode=True)
