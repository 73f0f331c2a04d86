"""GraphML and GEXF. NetworkX writes the nodes; the ties, which can be a great many, are streamed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from io import BytesIO
from itertools import chain, groupby
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import networkx as nx
import pandas as pd
from lxml import etree

from booknlp_lite.measures.network import TIE_COLUMNS, Network

_GRAPHML, _YED = "{http://graphml.graphdrawing.org/xmlns}", "http://www.yworks.com/xml/graphml"
_TIES_GO_HERE = "ties"
# Gephi's intervals include both ends, so a part stops short of the next.
_SPELL_LENGTH = 0.99


def write_graphml(nodes: nx.Graph, network: Network, path: Path) -> None:
    # Gephi knows `label`, `weight`, `x`, `y` and `size` by their keys' ids. yEd draws only its own elements.
    nx.write_graphml(nodes, written := BytesIO(), named_key_ids=True)
    root = _parsed(written)
    # Gephi reports a key without `attr.type` as a severe fault.
    keys = [{"id": "graphics", "for": "node", "yfiles.type": "nodegraphics", "attr.type": "string"}]
    types = {"weight": "long"} | dict.fromkeys(_attributes(network), "string")
    keys += [
        {"id": name, "for": "edge", "attr.name": name, "attr.type": kind} for name, kind in types.items()
    ]
    root[:0] = [etree.Element(f"{_GRAPHML}key", key) for key in keys]
    for element in root.iter(f"{_GRAPHML}node"):
        node = nodes.nodes[int(element.get("id"))]
        data = etree.SubElement(element, f"{_GRAPHML}data", key="graphics")
        shape = etree.SubElement(data, f"{{{_YED}}}ShapeNode")
        box = {"x": node["x"], "y": node["y"], "width": 2 * node["size"], "height": 2 * node["size"]}
        etree.SubElement(shape, f"{{{_YED}}}Geometry", {name: str(value) for name, value in box.items()})
        etree.SubElement(shape, f"{{{_YED}}}NodeLabel").text = node["label"]
        etree.SubElement(shape, f"{{{_YED}}}Shape", type="ellipse")
    etree.cleanup_namespaces(root, top_nsmap={"y": _YED})
    more = _written(network, lambda name, value: f'<data key="{name}">{escape(value)}</data>')
    lines = (
        f'<edge source="{a}" target="{b}"><data key="weight">{weight}</data>{rest}</edge>\n'
        for a, b, weight, rest in zip(*_columns(network.ties, TIE_COLUMNS), more, strict=True)
    )
    _write(root, root.find("{*}graph"), lines, path)


def write_gexf(nodes: nx.Graph, network: Network, path: Path) -> None:
    root = _gexf(nodes, network)
    values = (rest and f"<attvalues>{rest}</attvalues>" for rest in _written(network, _attvalue))
    lines = (
        f'<edge source="{a}" target="{b}" id="{i}" weight="{weight}">{rest}</edge>\n'
        for i, (a, b, weight, rest) in enumerate(
            zip(*_columns(network.ties, TIE_COLUMNS), values, strict=True)
        )
    )
    _write(root, root.find("{*}graph/{*}edges"), lines, path)


def write_timeline(nodes: nx.Graph, parts: Mapping[int, Network], path: Path) -> None:
    """GEXF in which part 3 lasts from 3 to 3.99. A node or tie is there only in the parts that have it."""
    for number, part in parts.items():
        for person in part.people.index:
            nodes.nodes[person].setdefault("spells", []).append(_spell(number))
    ties = pd.concat([part.ties.assign(number=number) for number, part in parts.items()])
    ties = ties.sort_values(["source", "target", "number"])
    whole = Network(people=pd.DataFrame(), ties=ties.drop(columns="number"), is_directed=nodes.is_directed())
    root = _gexf(nodes, whole)
    root.find("{*}graph").attrib.update({"mode": "dynamic", "timeformat": "double"})
    _declare(root, "dynamic", {"weight": "double"})  # Gephi knows it by its id, and GEXF by its title.

    def lines() -> Iterator[str]:
        rows = zip(*_columns(ties, [*TIE_COLUMNS, "number"]), _written(whole, _attvalue), strict=True)
        for i, ((a, b), found) in enumerate(groupby(rows, lambda row: row[:2])):
            *_, weights, numbers, others = zip(*found, strict=True)
            spans = ['start="{}" end="{}"'.format(*_spell(number)) for number in numbers]
            yield f'<edge source="{a}" target="{b}" id="{i}"><attvalues>{others[0]}'
            yield from (
                f'<attvalue for="weight" value="{w}" {s}/>' for w, s in zip(weights, spans, strict=True)
            )
            yield f"</attvalues><spells>{''.join(f'<spell {span}/>' for span in spans)}</spells></edge>\n"

    _write(root, root.find("{*}graph/{*}edges"), lines(), path)


def _spell(number: int) -> tuple[float, float]:
    return float(number), round(number + _SPELL_LENGTH, 2)


def _gexf(nodes: nx.Graph, network: Network) -> etree._Element:
    for node in nodes.nodes.values():
        node["viz"] = {
            "position": {"x": node.pop("x"), "y": node.pop("y"), "z": 0.0},
            "size": node.pop("size"),
        }
    nx.write_gexf(nodes, written := BytesIO())
    root = _parsed(written)
    if attributes := _attributes(network):
        _declare(root, "static", dict.fromkeys(attributes, "string"))
    return root


def _declare(root: etree._Element, mode: str, types: Mapping[str, str]) -> None:
    namespace = f"{{{etree.QName(root).namespace}}}"
    declared = etree.Element(f"{namespace}attributes", {"class": "edge", "mode": mode})
    for name, kind in types.items():
        etree.SubElement(declared, f"{namespace}attribute", id=name, title=name, type=kind)
    root.find("{*}graph").insert(0, declared)


def _attvalue(name: str, value: str) -> str:
    return f'<attvalue for="{name}" value={quoteattr(value)}/>'


def _attributes(network: Network) -> list[str]:
    return list(network.ties.columns.drop(TIE_COLUMNS))


def _written(network: Network, element: Callable[[str, str], str]) -> list[str]:
    """For each tie, the elements of its further attributes."""
    written = [""] * len(network.ties)
    for name in _attributes(network):
        written = [
            w + element(name, str(value)) for w, value in zip(written, network.ties[name], strict=True)
        ]
    return written


def _columns(ties: pd.DataFrame, names: Iterable[str]) -> list[list[int]]:
    return [ties[name].tolist() for name in names]


def _parsed(written: BytesIO) -> etree._Element:
    return etree.fromstring(written.getvalue(), etree.XMLParser(remove_blank_text=True))


def _write(root: etree._Element, holder: etree._Element, ties: Iterable[str], path: Path) -> None:
    holder.append(etree.Comment(_TIES_GO_HERE))
    text = etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True).decode()
    before, after = text.split(f"<!--{_TIES_GO_HERE}-->")
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(chain([before], ties, [after]))
