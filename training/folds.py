"""Which linker of a committee is kept from which training books."""

import copy
from collections.abc import Iterable
from typing import TypeVar

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.modules.network import Network

T = TypeVar("T")


def without_fold(books: Iterable[T], member: int, config: Config) -> list[T]:
    return [book for place, book in enumerate(books) if place % config.n_linkers != member]


def only_linker(network: Network, member: int) -> Network:
    """It shares its weights with `network`."""
    shared = {id(tensor): tensor for tensor in network.state_dict(keep_vars=True).values()}
    alone = copy.deepcopy(network, shared)
    alone.set_submodule("linker", alone.get_submodule(f"linker.members.{member}"))
    return alone
