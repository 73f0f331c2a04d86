"""The research questions, answered from a folder of tables, with intervals."""

from booknlp_lite.files.tables import write_table
from booknlp_lite.measures.checking import sample_attributions, save_sample, score_verdicts
from booknlp_lite.measures.differentiation import measure_differentiation
from booknlp_lite.measures.events import measure_events
from booknlp_lite.measures.gender import measure_gender
from booknlp_lite.measures.graphs import book_graph, book_graphs
from booknlp_lite.measures.networks import measure_networks
from booknlp_lite.measures.places import measure_places
from booknlp_lite.measures.propagation import measure_propagation
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import Scope, Selection
from booknlp_lite.measures.sql import list_columns, query, save_query
from booknlp_lite.measures.structure import graph_measures, node_measures

__all__ = [
    "Result",
    "Scope",
    "Selection",
    "book_graph",
    "book_graphs",
    "graph_measures",
    "list_columns",
    "measure_differentiation",
    "measure_events",
    "measure_gender",
    "measure_networks",
    "measure_places",
    "measure_propagation",
    "node_measures",
    "query",
    "sample_attributions",
    "save_query",
    "save_sample",
    "score_verdicts",
    "write_table",
]
