"""Coreference chains for what is not in the cast: places, groups and passers-by."""

from dataclasses import replace

import numpy as np

from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis


class ChainMentions(BookStage):
    """A mention joins the chain that its pointers give most to. One name is one chain all through a book."""

    requires = frozenset({Layer.LINKS})
    provides = frozenset({Layer.CHAINS})

    def run(self, book: Analysis) -> Analysis:
        discourse, graph, n_cast = book.discourse, book.discourse.graph, len(book.cast)
        entity = book.who.best.tolist()
        pointer_node = graph.pointer_node
        by_name: dict[tuple[object, ...], int] = {}
        next_id = n_cast
        for node in np.flatnonzero((graph.kind >= 0) & (book.who.best < 0)).tolist():
            votes = {next_id: 0.0}
            for target, weight in zip(pointer_node[node].tolist(), graph.pointer[node].tolist(), strict=True):
                # The rankers have already said that this is none of the cast.
                chain = next_id if target >= node or entity[target] < n_cast else entity[target]
                votes[chain] = votes.get(chain, 0) + weight
            entity[node] = max(votes, key=votes.__getitem__)
            if graph.form[node] == PROP:
                name = (graph.kind[node] == 0, *(word.lower() for word in discourse.words(node)))
                entity[node] = by_name.setdefault(name, entity[node])
            next_id += entity[node] == next_id
        return replace(book, entity=np.array(entity, int))
