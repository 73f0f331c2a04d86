import io
import json
import zipfile
from dataclasses import replace

import cassis

from booknlp_lite.annotation import agreement, read_annotations
from booknlp_lite.annotation.formats.inception import inception_configuration, write_inception

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"


def in_cassis(document):
    types = cassis.load_typesystem(inception_configuration(["PER"])["TypeSystem.xml"])
    [xmi] = write_inception(document).values()
    return cassis.load_cas_from_xmi(io.BytesIO(xmi.encode()), types)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_another_uima_library_reads_our_offsets_past_an_emoji(scene):
    spans = in_cassis(scene).select("webanno.custom.Span")
    assert {s.get_covered_text() for s in spans if s.label == "Event"} == {"said", "saluted", "ran"}


def test_xmi_as_another_library_saves_it(scene, read, meaning):
    assert meaning(read({"scene.xmi": in_cassis(scene).to_xmi()})) == meaning(scene)


def test_json_as_another_library_saves_it(scene, read, meaning):
    assert meaning(read({"scene.json": in_cassis(scene).to_json(pretty_print=True)})) == meaning(scene)


def test_the_layers_offer_every_label_that_is_written(scene):
    scene = replace(scene, mentions=(*scene.mentions[:-1], replace(scene.mentions[-1], type=None)))
    spans, relations = json.loads(inception_configuration(["PER", "SHIP"])["layers.json"])
    assert relations["attach_type"] == {"name": spans["name"]}
    for layer in (spans, relations):
        for feature in layer["features"]:
            written = {record[feature["name"]] for record in in_cassis(scene).select(layer["name"])}
            assert written - {None} == {tag["tag_name"] for tag in feature["tag_set"]["tags"]}


def test_the_built_in_layers_for_names_chains_and_syntax(read):
    cas = cassis.Cas(cassis.load_dkpro_core_typesystem(), sofa_string="Ida hid herself")

    def add(name, **features):
        cas.add(record := cas.typesystem.get_type(f"{DKPRO}.{name}")(**features))
        return record

    edges = [{"begin": begin, "end": end} for begin, end in ((0, 3), (4, 7), (8, 15))]
    verb = add("lexmorph.type.pos.POS", **edges[1], PosValue="VBD", coarseValue="VERB")
    tokens = [
        add("segmentation.type.Token", **edge, pos=verb if edge is edges[1] else None) for edge in edges
    ]
    add("segmentation.type.Sentence", begin=0, end=15)
    for token, edge, relation in zip(tokens, edges, ("nsubj", "ROOT", "obj"), strict=True):
        add(
            "syntax.type.dependency.Dependency",
            **edge,
            Governor=tokens[1],
            Dependent=token,
            DependencyType=relation,
        )
    add("ner.type.NamedEntity", **edges[0], value="PER")
    first = add("coref.type.CoreferenceLink", **edges[0], next=add("coref.type.CoreferenceLink", **edges[2]))
    add("coref.type.CoreferenceChain", first=first)

    document = read({"a.xmi": cas.to_xmi().replace("version='1.0'", "version='1.1'")})
    assert [(w.head_char, w.relation, w.upos) for w in document.words] == [
        (4, "nsubj", None),
        (4, "root", "VERB"),
        (4, "obj", None),
    ]
    ida, herself = document.mentions
    assert (ida.type, herself.type, ida.entity) == ("PER", None, herself.entity)


def test_a_project_backup_gives_the_curated_version_and_never_what_was_uploaded(scene, write):
    def with_events(n):
        return write_inception(replace(scene, events=scene.events[:n]))["scene.xmi"]

    backup = {
        "exportedproject.json": "{}",
        "source/scene.xmi": with_events(0),
        "annotation/scene.xmi/INITIAL_CAS.zip": zipped({"INITIAL_CAS.xmi": with_events(0)}),
        "annotation/scene.xmi/a.zip": zipped({"a.xmi": with_events(1), "TypeSystem.xml": ""}),
        "annotation/scene.xmi/b.xmi": with_events(3),
        "curation/scene.xmi/CURATION_USER.zip": zipped({"CURATION_USER.xmi": with_events(2)}),
    }
    project = read_annotations(write({"backup.zip": zipped(backup)}) / "backup.zip")
    assert sorted(version.annotator for version in project.versions[0]) == ["CURATION_USER", "a", "b"]
    assert [(d.name, len(d.events)) for d in project.documents] == [("scene", 2)]
    assert agreement(project).query("annotator == 'a' and layer == 'events'").score.tolist() == [50]


def test_faults_name_the_line_and_the_id(scene, problems):
    xmi = write_inception(scene)["scene.xmi"]
    broken = xmi.replace('end="15"', 'end="999"').replace('Governor="3"', 'Governor="77"')
    found = problems({"a.xmi": broken, "b.xmi": xmi[:600], "c.zip": "not a zip"})
    assert [problem.split(": ")[1][:12] for problem in found] == [
        "this link le",
        "wrong offset",
        "this XML is ",
        "this is dama",
    ]
    assert found[1].startswith("a.xmi:5 (xmi:id 2)")
