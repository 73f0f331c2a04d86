"""INCEpTION's layers in a CAS: our spans and relations, and its own names, chains and syntax."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from lxml import etree

from booknlp_lite.annotation.checks import sentences_of
from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.formats import standoff
from booknlp_lite.annotation.formats.cas import XMI, Cas, Record, utf16_offsets
from booknlp_lite.annotation.formats.standoff import COREF, EVENT, LINKS, QUOTE, UNTYPED, Labelled, Link
from booknlp_lite.annotation.record import Annotated, Word, annotated
from booknlp_lite.nn.nodes import FORMS

_NAMESPACES = {
    "xmi": XMI,
    "cas": "http:///uima/cas.ecore",
    "segmentation": "http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore",
    "custom": "http:///webanno/custom.ecore",
}
_SPAN, _RELATION = "webanno.custom.Span", "webanno.custom.Relation"
_LABELLED_LAYERS = ("Span", "NamedEntity", "Entity", UNTYPED)
_STRING, _ANNOTATION = "uima.cas.String", "uima.tcas.Annotation"


def read_inception(file: File, cas: Cas) -> Annotated:
    reader = _Reader(file, cas)
    marks = standoff.marks_of(file, cas.text, reader.spans(), list(reader.links()))
    return annotated(file.path.stem, cas.text, [*marks, *reader.words()])


class _Reader:
    def __init__(self, file: File, cas: Cas) -> None:
        self._file, self._records = file, cas.records
        self._indexed = {key: record for key, record in cas.records.items() if record.is_indexed}
        self._code_points = {str(unit): at for at, unit in enumerate(utf16_offsets(cas.text))}

    def _edges(self, record: Record) -> dict[str, Any] | None:
        begin, end = (record.features.get(edge, "0") for edge in ("begin", "end"))  # UIMA leaves out a zero.
        if begin not in self._code_points or end not in self._code_points or int(begin) >= int(end):
            self._file.report(record.place, f"wrong offset: {begin} to {end} is no stretch of the text.")
            return None
        return {
            "start_char": self._code_points[begin],
            "end_char": self._code_points[end],
            "place": record.place,
        }

    def _is_token(self, key: str) -> bool:
        return key in self._indexed and self._indexed[key].type == "Token"

    def spans(self) -> dict[str, Labelled | None]:
        spans: dict[str, Labelled | None] = {}
        for key, record in self._indexed.items():
            label = UNTYPED if record.type == "CoreferenceLink" else record.type
            if record.type in _LABELLED_LAYERS:
                label = record.features.get("label") or record.features.get("value") or ""
            elif label not in (UNTYPED, EVENT, QUOTE):
                continue
            edges = self._edges(record)
            spans[key] = Labelled(label=label, form=record.features.get("form"), **edges) if edges else None
        return spans

    def links(self) -> Iterator[Link]:
        for key, record in self._indexed.items():
            features = record.features
            if record.type == "CoreferenceLink" and features.get("next", "0") != "0":
                yield Link(COREF, [key, features["next"]], record.place)
            elif record.type in ("Relation", "Coreference", *LINKS):
                label = features.get("label", "") if record.type == "Relation" else record.type
                yield Link(
                    label, [features.get(end, "nothing") for end in ("Governor", "Dependent")], record.place
                )

    def words(self) -> list[Word]:
        """Every CAS has tokens, but they matter only where they carry labels."""
        words = {}
        for key in filter(self._is_token, self._indexed):
            token = self._indexed[key]
            pos, lemma = (self._records.get(token.features.get(name, "")) for name in ("pos", "lemma"))
            if edges := self._edges(token):
                words[key] = Word(
                    lemma=lemma.features.get("value") if lemma else None,
                    upos=pos.features.get("coarseValue") if pos else None,
                    xpos=pos.features.get("PosValue") if pos else None,
                    **edges,
                )
        for record in self._indexed.values():
            head, key = (record.features.get(end, "") for end in ("Governor", "Dependent"))
            # A dependency's type may be named for its relation.
            is_dependency = record.type == "Dependency" or "DependencyType" in record.features
            if not is_dependency or record.features.get("flavor") == "enhanced":
                continue
            if not (self._is_token(head) and self._is_token(key)):
                self._file.report(record.place, "unknown link: an end of this dependency is no token.")
            elif key in words and words[key].head_char is not None:
                self._file.report(record.place, "this gives a word a second head. Keep one.")
            elif key in words and head in words:
                relation = record.features.get("DependencyType", "").lower() or None
                words[key] = replace(words[key], head_char=words[head].start_char, relation=relation)
        if not any(word.upos or word.relation for word in words.values()):
            return []
        sentences = (self._edges(record) for record in self._indexed.values() if record.type == "Sentence")
        starts = {edges["start_char"] for edges in sentences if edges}
        return [replace(word, starts_sentence=word.start_char in starts) for word in words.values()]


def write_inception(document: Annotated) -> dict[str, str]:
    """With our tokens and sentences, so that INCEpTION does not cut the text its own way."""
    root = etree.Element(f"{{{XMI}}}XMI", {f"{{{XMI}}}version": "2.0"}, nsmap=_NAMESPACES)
    units, members = utf16_offsets(document.text), []

    def add(prefix: str, name: str, **features: str) -> str:
        key = str(len(root))
        etree.SubElement(root, f"{{{_NAMESPACES[prefix]}}}{name}", {f"{{{XMI}}}id": key, **features})
        return key

    def annotate(prefix: str, name: str, span: tuple[int, int], **features: str) -> str:
        start, end = span
        members.append(add(prefix, name, sofa=sofa, begin=str(units[start]), end=str(units[end]), **features))
        return members[-1]

    add("cas", "NULL")
    sofa = add("cas", "Sofa", sofaNum="1", sofaID="_InitialView", mimeType="text", sofaString=document.text)
    for words in sentences_of(document.words):
        annotate("segmentation", "Sentence", (words[0].start_char, words[-1].end_char))
        for word in words:
            annotate("segmentation", "Token", word.span)
    spans, links = standoff.spans_and_links(document)
    ids = {
        key: annotate(
            "custom", "Span", span.span, label=span.label, **({"form": span.form} if span.form else {})
        )
        for key, span in spans.items()
    }
    for label, ends, _ in links:
        for source, target in pairwise(ends):
            arrow = {"Governor": ids[source], "Dependent": ids[target]}
            annotate("custom", "Relation", spans[target].span, label=label, **arrow)
    etree.SubElement(root, f"{{{_NAMESPACES['cas']}}}View", sofa=sofa, members=" ".join(members))
    return {f"{document.name}.xmi": _xml(root)}


def inception_configuration(types: Sequence[str]) -> dict[str, str]:
    """`layers.json` for a project's Layers page, and the same types for other UIMA tools."""

    def feature(name: str, tag_set: str, tags: Sequence[str], *, is_open: bool = False) -> dict[str, Any]:
        return {
            "name": name,
            "uiName": name.title(),
            "type": _STRING,
            "required": name == "label",
            "enabled": True,
            "visible": True,
            "multi_value_mode": "NONE",
            "link_mode": "NONE",
            "tag_set": {
                "name": tag_set,
                "language": "en",
                "create_tag": is_open,
                "tags": [{"tag_name": tag} for tag in tags],
            },
        }

    shared = {"enabled": True, "built_in": False, "cross_sentence": True, "anchoring_mode": "TOKENS"}
    shared |= {"overlap_mode": "ANY_OVERLAP", "validation_mode": "ALWAYS"}
    labels = feature(
        "label", "Entity types, events and quotes", [*types, UNTYPED, EVENT, QUOTE], is_open=True
    )
    layers = [
        {"name": _SPAN, "uiName": "Span", "type": "span", **shared}
        | {"features": [labels, feature("form", "Forms", FORMS)]},
        {"name": _RELATION, "uiName": "Relation", "type": "relation", **shared}
        | {"attach_type": {"name": _SPAN}, "features": [feature("label", "Links", LINKS)]},
    ]
    return {"layers.json": json.dumps(layers, indent=2) + "\n", "TypeSystem.xml": _type_system()}


def _type_system() -> str:
    segmentation = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"
    types = {
        f"{segmentation}.Sentence": {},
        f"{segmentation}.Token": {},
        _SPAN: {"label": _STRING, "form": _STRING},
        _RELATION: {"label": _STRING, "Governor": _SPAN, "Dependent": _SPAN},
    }
    namespace = "http://uima.apache.org/resourceSpecifier"

    def add(parent: etree._Element, tag: str, **texts: str) -> etree._Element:
        element = etree.SubElement(parent, f"{{{namespace}}}{tag}")
        for name, text in texts.items():
            etree.SubElement(element, f"{{{namespace}}}{name}").text = text
        return element

    root = etree.Element(f"{{{namespace}}}typeSystemDescription", nsmap={None: namespace})
    listing = add(root, "types")
    for name, features in types.items():
        parent = add(add(listing, "typeDescription", name=name, supertypeName=_ANNOTATION), "features")
        for feature, kind in features.items():
            add(parent, "featureDescription", name=feature, rangeTypeName=kind)
    return _xml(root)


def _xml(root: etree._Element) -> str:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True).decode()
