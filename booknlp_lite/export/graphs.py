"""Character networks as GraphML, for Gephi and yEd, and as GEXF, for Gephi."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import networkx as nx
from lxml import etree

from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.files.atomic import replacing
from booknlp_lite.files.names import file_stems
from booknlp_lite.measures.book_tables import each_book
from booknlp_lite.measures.graphs import KINDS, build_graph
from booknlp_lite.measures.structure import node_measures
from booknlp_lite.store import Snapshot

_GRAPHML, _YED = "{http://graphml.graphdrawing.org/xmlns}", "http://www.yworks.com/xml/graphml"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # No escape can put these in XML 1.0.


def export_graphs(
    out: str | Path,
    folder: str | Path,
    file_format: str = "graphml",
    *,
    kinds: Sequence[str] = KINDS,
    book_ids: Sequence[str] | None = None,
    min_weight: int = 1,
    alluded: bool = False,
) -> list[Path]:
    """Write `folder/<book_id>.<kind>.<file_format>` for each book and kind, and return the paths."""
    if file_format not in _WRITERS:
        raise BadInput(f"Cannot write graphs as {file_format!r}. Choose from: {', '.join(_WRITERS)}.")
    snapshot, paths = Snapshot(out), []
    stems = file_stems(snapshot.books["book_id"].to_pylist())
    for book in each_book(snapshot, book_ids, alluded=alluded):
        for kind in kinds:
            graph = _dressed(build_graph(book, kind, min_weight=min_weight))
            paths.append(Path(folder, f"{stems[book.book_id]}.{kind}.{file_format}"))
            with replacing(paths[-1]) as draft:
                _WRITERS[file_format](graph, draft)
    if not paths:
        raise BadOutput(f"{out}: no book is finished. Annotate some with `booknlp-lite run`.")
    return paths


def _dressed(graph: nx.Graph) -> nx.Graph:
    """With labels, measures and a layout: neither program lays a graph out on opening it."""
    graph.graph.clear()  # Gephi warns of a graph's own attributes, and the file's name says the same.
    places = nx.spring_layout(graph, weight=None, seed=0, scale=100 * len(graph) ** 0.5)
    for person, measures in node_measures(graph).to_dict("index").items():
        node = graph.nodes[person]
        node["label"] = node["name"] = _NOT_XML.sub("", node["name"])
        x, y = (round(float(value), 1) for value in places[person])
        node.update(measures, x=x, y=y, size=round(10 + 3 * measures["degree"] ** 0.5, 1))
    return graph


def _write_graphml(graph: nx.Graph, path: Path) -> None:
    # Gephi knows `label`, `weight`, `x`, `y` and `size` by their keys' ids. yEd draws only its own elements.
    nx.write_graphml(graph, path, named_key_ids=True)
    tree = etree.parse(path, etree.XMLParser(remove_blank_text=True))
    # Gephi reports a key without `attr.type` as a severe fault.
    key = {"id": "graphics", "for": "node", "yfiles.type": "nodegraphics", "attr.type": "string"}
    tree.getroot().insert(0, etree.Element(f"{_GRAPHML}key", key))
    for element in tree.iter(f"{_GRAPHML}node"):
        node = graph.nodes[int(element.get("id"))]
        data = etree.SubElement(element, f"{_GRAPHML}data", key="graphics")
        shape = etree.SubElement(data, f"{{{_YED}}}ShapeNode")
        box = {"x": node["x"], "y": node["y"], "width": 2 * node["size"], "height": 2 * node["size"]}
        etree.SubElement(shape, f"{{{_YED}}}Geometry", {name: str(value) for name, value in box.items()})
        etree.SubElement(shape, f"{{{_YED}}}NodeLabel").text = node["label"]
        etree.SubElement(shape, f"{{{_YED}}}Shape", type="ellipse")
    etree.cleanup_namespaces(tree, top_nsmap={"y": _YED})
    tree.write(path, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _write_gexf(graph: nx.Graph, path: Path) -> None:
    for node in graph.nodes.values():
        node["viz"] = {
            "position": {"x": node.pop("x"), "y": node.pop("y"), "z": 0.0},
            "size": node.pop("size"),
        }
    nx.write_gexf(graph, path)


_WRITERS: dict[str, Callable[[nx.Graph, Path], None]] = {"graphml": _write_graphml, "gexf": _write_gexf}
