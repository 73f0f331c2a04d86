import numpy as np
import pytest

from booknlp_lite.nn.nodes import PERSON, QUOTE
from booknlp_lite.stages.state.graph import N_POINTERS, REACH, Graph


@pytest.fixture
def random_graph():
    def graph(n, seed, quotes=0.0):
        """One-token nodes, of which mentions point backwards."""
        random, node = np.random.default_rng(seed), np.arange(n)
        kind = np.where(random.random(n) < quotes, QUOTE, PERSON)
        offsets = np.array([random.permutation(8)[:N_POINTERS] for _ in node])
        return Graph(
            start_token=2 * node,
            end_token=2 * node + 1,
            kind=kind,
            form=0 * node,
            gender=random.dirichlet([1] * 3, n).astype(np.float32),
            is_speech=np.ones(n, np.float32),
            pointer_offset=-offsets * (offsets <= node[:, None]),
            pointer=random.dirichlet([0.3] * N_POINTERS, n).astype(np.float32),
            same=(random.integers(1, 256, (n, REACH)) * (np.arange(REACH) >= REACH - node[:, None])).astype(
                np.uint8
            ),
            addressee=random.integers(1, 256, ((kind == QUOTE).sum(), 2 * REACH + 1), np.uint8),
        )

    return graph
