"""A network as two tables. A NetworkX graph costs 400 bytes a tie, and a crowd has half a million."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

TIE_COLUMNS = ["source", "target", "weight"]


@dataclass(frozen=True, kw_only=True)
class Network:
    people: pd.DataFrame  # Indexed by `character_id`. Each has a tie.
    ties: pd.DataFrame  # `TIE_COLUMNS`, then any attributes. Without direction, a pair has one row.
    is_directed: bool

    @staticmethod
    def of(graph: "Network | nx.Graph") -> "Network":
        if isinstance(graph, Network):
            return graph
        return Network(
            people=pd.DataFrame(index=pd.Index(list(graph), name="character_id", dtype=int)),
            ties=pd.DataFrame(list(graph.edges(data="weight", default=1)), columns=TIE_COLUMNS),
            is_directed=graph.is_directed(),
        )

    def graph(self) -> nx.Graph:
        graph = nx.DiGraph() if self.is_directed else nx.Graph()
        graph.add_nodes_from(self.people.to_dict("index").items())
        attributes = self.ties.drop(columns=["source", "target"]).to_dict("records")
        graph.add_edges_from(
            zip(self.ties["source"].tolist(), self.ties["target"].tolist(), attributes, strict=True)
        )
        return graph

    def weights(self) -> np.ndarray:
        """(n, n), from each of `people` to each; symmetric if ties have no direction."""
        weights = np.zeros((len(self.people), len(self.people)))
        source, target = (self.people.index.get_indexer(self.ties[end]) for end in ("source", "target"))
        weights[source, target] = self.ties["weight"]
        return weights if self.is_directed else weights + weights.T
