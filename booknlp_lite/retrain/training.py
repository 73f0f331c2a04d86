"""From annotations to a complete model folder."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from booknlp_lite.annotation import Project
from booknlp_lite.annotation.record import ENTITIES
from booknlp_lite.annotation.scores import scores_of
from booknlp_lite.errors import BadInput, BadOutput, require_extra
from booknlp_lite.nn.devices import chosen_device
from booknlp_lite.nn.model import TOKENIZER, WEIGHTS
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.retrain.alignment import aligned
from booknlp_lite.retrain.evaluation import compared, project_of
from booknlp_lite.retrain.lessons import lessons, likest_types
from booknlp_lite.retrain.recipe import Recipe, recipe_for
from booknlp_lite.retrain.rehearsal import rehearsal
from booknlp_lite.retrain.report import Report, before_and_after
from booknlp_lite.retrain.split import Split, split

CARD = "README.md"
WORK = "_training"  # In the folder only until the model is finished.
_MOST_TYPES = 50  # The tagger's work grows with the square of this.


def train(
    annotations: str | Path | Project,
    folder: str | Path,
    *,
    model: str | Path = "fast",
    layers: Iterable[str] | None = None,
    seed: int = 0,
    device: str = "cpu",
    recipe: Recipe | None = None,
    on_progress: Callable[[int, int], None] = lambda done, most: None,
) -> Report:
    """Retrain `model` and write the result to `folder`, even if it is no better. Call again to resume.

    `on_progress` gets the steps done, and the most that there can be: training may stop before.
    """
    require_extra("train", "Training", "torch", "transformers", "torchcrf", "onnx")
    folder, project = Path(folder), project_of(annotations, layers)
    if seed < 0:
        raise BadInput(f"The seed is {seed}. Choose one from 0 up.")
    device = chosen_device(device)
    parts = split(project.documents, seed)
    start = Pipeline(model, device="cpu")
    new_types = _new_types(parts, start.predictor.config.labels.entity)
    recipe = recipe or recipe_for(parts.layers, has_new_types=bool(new_types))
    with _checkpoint_folder(folder, _fingerprint(parts, start.model_hash, seed, recipe)) as work:
        round_scores = _retrain(start, parts, new_types, work, seed, device, recipe, on_progress)
        held_out = [aligned(document) for document in parts.held_out]
        # The new scores come from the folder as written, int8 and all.
        before, after = (scores_of(compared(p, held_out)) for p in (start, Pipeline(folder, device="cpu")))
        report = Report(
            name=folder.resolve().name,
            start=(start.model_name, start.model_hash),
            seed=seed,
            split=parts,
            new_types=new_types,
            round_scores=round_scores,
            scores=before_and_after(before, after),
        )
        (folder / CARD).write_text(report.card(), encoding="utf-8")
    return report


def _new_types(parts: Split, old: list[str]) -> list[str]:
    marked = {m.type for d in parts.training if ENTITIES in d.layers for m in d.mentions if m.type}
    new = sorted(marked - set(old))
    if len(old) + len(new) > _MOST_TYPES:
        raise BadInput(
            f"The annotations have {len(new)} new entity types ({', '.join(new[:5])}…), "
            f"and a model holds {_MOST_TYPES} in all. Label a span with its kind, such as PER, not its name."
        )
    return new


def _retrain(
    start: Pipeline,
    parts: Split,
    new_types: list[str],
    work: Path,
    seed: int,
    device: str,
    recipe: Recipe,
    on_progress: Callable[[int, int], None],
) -> list[float]:
    """Write the model. Returns each round's score."""
    from booknlp_lite.nn.modules.export import write_model
    from booknlp_lite.retrain.rounds import Rounds, checker
    from booknlp_lite.retrain.student import student_of

    config, source, folder = start.predictor.config, start.folder, work.parents[1]
    labels = replace(config.labels, entity=[*config.labels.entity, *new_types])
    taught = [lesson for d in parts.training for lesson in lessons(start, aligned(d), labels)]
    rehearsed = list(
        rehearsal(start.predictor, parts.layers, 2 * recipe.round_steps * recipe.rehearsed, seed)
    )
    network = student_of(
        source / WEIGHTS,
        config,
        name=folder.resolve().name,
        labels=labels,
        likest=likest_types(taught, len(config.labels.entity), len(labels.entity)),
        layers=parts.layers,
    )
    tokenizer_json = (source / TOKENIZER).read_text(encoding="utf-8")
    rounds = Rounds(network.to(device), tokenizer_json, recipe, work)
    check = checker(start, [aligned(document) for document in parts.stopping])
    rounds.run([lesson.example for lesson in taught], rehearsed, check, seed, on_progress)
    write_model(network, tokenizer_json, folder, start.predictor.senses)
    return rounds.scores


def _fingerprint(parts: Split, *settings: object) -> str:
    """Saved rounds are used only for the same annotations and settings."""
    digest = hashlib.sha256(repr(settings).encode())
    for d in (*parts.training, *parts.stopping):
        marks = [replace(mark, place="") for mark in d.marks]
        digest.update(repr((d.text, marks, *map(sorted, (d.layers, d.types, d.forms)))).encode())
    return digest.hexdigest()[:16]


@contextmanager
def _checkpoint_folder(folder: Path, fingerprint: str) -> Iterator[Path]:
    """Where this run saves its rounds. It outlives an interrupt or an error, and goes when the run ends."""
    root = folder / WORK
    try:
        if folder.exists() and not root.is_dir() and any(folder.iterdir()):
            raise BadOutput(f"{folder}: this folder is not empty. Choose a new one, or delete it first.")
        (root / fingerprint).mkdir(parents=True, exist_ok=True)
        with FileLock(root / "lock", timeout=0):
            yield root / fingerprint
        shutil.rmtree(root)
    except Timeout:
        raise BadOutput(
            f"{folder}: another run is training into this folder. Wait, or choose another."
        ) from None
    except OSError as error:
        raise BadOutput(f"{folder}: cannot be written ({error.strerror or error}).") from error
