"""Reading a folder of annotations, in any mix of formats."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from booknlp_lite.annotation.checks import faults_of, without_shared_conjuncts
from booknlp_lite.annotation.files import File, Findings, files_under
from booknlp_lite.annotation.formats import brat, cas, conll2012, conllu, inception, litbank
from booknlp_lite.annotation.record import LAYERS, Annotated, chosen_layers
from booknlp_lite.annotation.versions import letters_of, merged
from booknlp_lite.errors import BadInput

_FORMATS = (
    "brat (.ann with .txt), INCEpTION (UIMA CAS .xmi or .json, or a project's .zip), CoNLL-U (.conllu), "
    "CoNLL-2012 (.conll) and LitBank's TSV"
)


class BadAnnotations(BadInput):
    def __init__(self, problems: list[str]) -> None:
        self.problems = problems
        count = "1 problem" if len(problems) == 1 else f"{len(problems):,} problems"
        super().__init__("\n  ".join([f"the annotations have {count} to mend:", *problems]))


@dataclass(frozen=True, kw_only=True)
class Project:
    documents: list[Annotated]  # One to a text, with every layer that any of its versions has.
    versions: list[list[Annotated]]  # Each document's, as its files have them.
    unlabelled: list[str]  # Names of documents that have no label in the chosen layers.
    notes: list[str]  # Marks that were left out, with their files and lines.

    @property
    def layers(self) -> list[str]:
        return [layer for layer in LAYERS if any(layer in document.layers for document in self.documents)]


def read_annotations(path: str | Path, *, layers: Iterable[str] | None = None) -> Project:
    """Read a file, or all under a folder. `layers` keeps only those. Every fault is raised in one error."""
    root, wanted = Path(path), chosen_layers(layers)
    findings = Findings()
    problems = findings.problems
    files = {file.path: file for file in files_under(root, findings)}
    projects = {path.parent for path in files if path.match("exportedproject*.json")}
    found: list[Annotated] = []
    for file in files.values():
        if _is_untouched(file.path, projects):
            continue
        try:
            for document in _documents(file, files):
                document = without_shared_conjuncts(document, file)
                problems += faults_of(document)
                found.append(replace(_signed(document, file.path, root), layers=document.layers & wanted))
        except BadInput as error:
            problems.append(str(error))
    if problems:
        raise BadAnnotations(list(dict.fromkeys(problems)))
    if not found:
        raise BadInput(f"{root}: there are no annotations here. The formats are {_FORMATS}.")
    # A passage without a ship says that it has none, if ships are marked elsewhere in the project.
    types = frozenset().union(*(document.types for document in found))
    by_text = defaultdict(list)
    for document in found:
        if document.layers:
            by_text[letters_of(document)].append(replace(document, types=types))
    if not by_text:
        names = ", ".join(layer for layer in LAYERS if layer in wanted)
        raise BadInput(f"{root}: no document here has a label in any of these layers: {names}.")
    return Project(
        documents=[replace(merged(versions), types=types) for versions in by_text.values()],
        versions=list(by_text.values()),
        notes=findings.notes,
        unlabelled=sorted({document.name for document in found if letters_of(document) not in by_text}),
    )


def _is_untouched(path: Path, projects: set[Path]) -> bool:
    """An INCEpTION project also holds what was uploaded: our own predictions, which nobody corrected."""
    is_initial = "INITIAL_CAS" in (path.stem, path.parent.stem)
    return is_initial or any(path.is_relative_to(project / "source") for project in projects)


def _documents(file: File, files: Mapping[Path, File]) -> Iterator[Annotated]:
    """Nothing for a file that is no annotation."""
    suffix = file.path.suffix.lower()
    if suffix == ".ann":
        if not (text_file := files.get(file.path.with_suffix(".txt"))):
            raise BadInput(f"{file.path}: its text, {file.path.stem}.txt, is missing. Put it beside it.")
        yield (litbank.read_standoff if litbank.STANDOFF.search(file.text()) else brat.read_brat)(
            file, text_file
        )
    elif suffix == ".xmi":
        yield inception.read_inception(file, cas.read_xmi(file))
    elif suffix == ".json" and '"%FEATURE_STRUCTURES"' in file.text():
        yield inception.read_inception(file, cas.read_json(file))
    elif suffix.endswith(("conll", "conllu")):
        is_2012 = conll2012.BEGIN.search(file.text())
        yield from (conll2012.read_conll2012 if is_2012 else conllu.read_conllu)(file)
    elif suffix == ".tsv" and file.text().startswith("#FORMAT=WebAnno"):
        raise BadInput(f"{file.path}: this is WebAnno TSV. Export it again as UIMA CAS XMI or JSON.")
    elif suffix == ".tsv" and litbank.TAGGED.search(file.text()):
        yield litbank.read_tagged(file)


def _signed(document: Annotated, path: Path, root: Path) -> Annotated:
    """An annotator is a folder, but in INCEpTION's `annotation/DOCUMENT/USER.zip` and `USER.xmi`."""
    own = path.parent if path.parent.suffix == ".zip" and path.parent != root else path
    document_folder = own.parent
    is_cas = path.suffix.lower() in (".xmi", ".json")
    if is_cas and document_folder.suffix and document_folder.parent.name in ("annotation", "curation"):
        return replace(document, name=document_folder.stem, annotator=own.stem)
    folder = own.parent.relative_to(root) if own.parent.is_relative_to(root) else Path()
    return replace(document, annotator=folder.as_posix())
