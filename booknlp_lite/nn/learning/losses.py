"""Each head's loss on a batch. All are means over what is labelled."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad, softshrink

from booknlp_lite.nn.config import N_ENTITY_LAYERS
from booknlp_lite.nn.decode import FORBIDDEN
from booknlp_lite.nn.learning.batches import Batch
from booknlp_lite.nn.learning.examples import LOGIT_STEPS, OUTSIDER, UNKNOWN, VECTOR_STEPS
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.modules.tagger import Tagger
from booknlp_lite.nn.nodes import PRON, Trait

# Most tokens are in no event and no mention, so those means are small; their weights make up for it.
WEIGHTS = {
    "upos": 0.4,
    "xpos": 0.4,
    "lemma": 0.4,
    "supersense": 0.4,
    "head": 0.8,
    "relation": 0.8,
    "event": 4.0,
    "entities": 8.0,
    "crf": 1.0,
    "outliers": 0.02,
    "pointer": 1.0,
    "chain": 1.0,
    "same": 4.0,
    "addressee": 1.0,
    "form": 0.2,
    "gender": 0.3,
    "is_speech": 0.3,
}
_LARGEST_ACTIVATION = 4.5


def losses(
    network: Network, batch: Batch, *, with_crf: bool, with_chains: bool, tames_outliers: bool
) -> dict[str, Tensor]:
    found = {}
    if "vectors" in batch:
        states = batch["vectors"].float().div_(VECTOR_STEPS)
    else:
        with _outliers(network.encoder.bert.layer if tames_outliers else []) as excesses:
            states = network.encoder(batch["pieces"], batch["flags"]).flatten(0, 1)
        if excesses:
            found["outliers"] = torch.stack(excesses).sum() / len(states)
    if states.requires_grad or _trains(network.tagger):
        found |= _token_losses(network.tagger, _gather(states, batch["row_slots"]), batch, with_crf)
    if "traits" in batch and (states.requires_grad or _trains(network.linker)):
        found |= _link_losses(network, _gather(states, batch["node_slots"]).flatten(2), batch, with_chains)
    return found


def _trains(module: torch.nn.Module) -> bool:
    return any(parameter.requires_grad for parameter in module.parameters())


@contextmanager
def _outliers(layers: Iterable[Any]) -> Iterator[list[Tensor]]:
    """Int8 gives a window's activations one scale, so BERT's few huge ones leave the rest few levels."""
    excesses: list[Tensor] = []

    def measure(_: object, inputs: tuple[Tensor, ...]) -> None:
        excesses.append(softshrink(inputs[0], _LARGEST_ACTIVATION).norm(dtype=torch.float32).square())

    hooks = [
        dense.register_forward_pre_hook(measure)
        for layer in layers
        for dense in (layer.intermediate.dense, layer.output.dense)
    ]
    yield excesses
    for hook in hooks:
        hook.remove()


def _gather(states: Tensor, slots: Tensor) -> Tensor:
    return states.index_select(0, slots.flatten()).unflatten(0, slots.shape)


def _token_losses(tagger: Tagger, vectors: Tensor, batch: Batch, with_crf: bool) -> dict[str, Tensor]:
    """Each head reads only the rows that have its labels."""
    states, found = tagger.states(vectors, batch["sentences"]), {}

    def rows_with(layer: str) -> Tensor:
        return (batch[layer].flatten(1).amax(1) != UNKNOWN).nonzero()[:, 0]

    for name in ("upos", "xpos", "lemma", "supersense"):
        if len(rows := rows_with(name)):
            found[name] = _choice(getattr(tagger, name)(states[rows]), batch[name][rows])
    found["event"] = _yes_or_no(tagger.event(states)[..., 0], batch["event"], batch["event"] >= 0)
    if len(rows := rows_with("head")):
        heads = batch["head"][rows]
        arcs, relation = tagger.parser(states[rows], batch["sentences"][rows], heads.clamp(min=0))
        found |= {"head": _choice(arcs, heads), "relation": _choice(relation, batch["relation"][rows])}
    if len(rows := rows_with("entity_tags")):
        emissions, tags = tagger.entities(states[rows]).float(), batch["entity_tags"][rows]
        found["entities"] = _choice(emissions, tags)
        if with_crf:
            emissions, tags = (by_cell.transpose(1, 2).flatten(0, 1) for by_cell in (emissions, tags))
            likelihood = tagger.entities.crf(emissions, tags.clamp(min=0), tags >= 0, "token_mean")
            found["crf"] = -likelihood * N_ENTITY_LAYERS
    return found


def _link_losses(network: Network, vectors: Tensor, batch: Batch, with_chains: bool) -> dict[str, Tensor]:
    outputs = network.linker(vectors, batch["traits"])
    pointer, same, addressee, form, gender, is_speech = (output.float() for output in outputs)
    kind, entity = batch["traits"][:, :, Trait.KIND], batch["entity"]
    n = kind.shape[1]
    order = torch.arange(n, device=kind.device)
    distance = (order - order[:, None]).abs()
    is_itself, is_quote = distance == 0, kind == 1
    taught, complete = batch["has_teacher"][:, :, None], batch["has_every_link"][:, :, None]
    missing = n - batch["teacher_links"].shape[-1]
    teacher = pad(batch["teacher_links"], (0, missing, 0, missing)).float() / LOGIT_STEPS
    known = torch.where(taught[:, 0], kind > 0, entity != UNKNOWN)
    is_outside = (entity == OUTSIDER) & ~taught[:, 0]
    both_known = known[:, :, None] & known[:, None, :] & ~(is_outside[:, :, None] & is_outside[:, None, :])
    one_entity = (entity[:, :, None] == entity[:, None, :]) & both_known & ~is_itself

    # Where only some mentions are labelled, the rest may be right too: they are left out of the choice.
    reachable = (pointer > FORBIDDEN / 2) & both_known & (complete | taught | ~is_itself)
    log_p = pointer.masked_fill(~reachable, FORBIDDEN).log_softmax(-1)
    right = one_entity & reachable
    right |= is_itself & reachable & ~right.any(-1, keepdim=True)
    from_gold = -log_p.masked_fill(~right, FORBIDDEN).logsumexp(-1)
    wanted = teacher[:, 0].masked_fill(~reachable, FORBIDDEN).softmax(-1)
    from_teacher = -(wanted * log_p.masked_fill(~reachable, 0)).sum(-1)
    counts = torch.where(taught[:, 0], known, right.any(-1))
    # Quotes are a tenth of the nodes, and half of what we are judged on.
    emphasis = 1 + 2 * is_quote

    nearness = both_known * ~is_itself / (1 + distance / 16) ** 1.5 * emphasis[:, :, None]
    is_heard = (batch["addressees"][:, :, :, None] == entity[:, None, None, :]).any(2).float()
    has_hearers = torch.where(taught[:, 0], is_quote, batch["addressees"][:, :, 0] != UNKNOWN)
    return {
        **({"chain": chain_loss(pointer, batch)} if with_chains else {}),
        "pointer": _mean(torch.where(taught[:, 0], from_teacher, from_gold), counts * emphasis),
        "same": _yes_or_no(same, torch.where(taught, teacher[:, 1].sigmoid(), one_entity.float()), nearness),
        "addressee": _yes_or_no(
            addressee,
            torch.where(taught, teacher[:, 2].sigmoid(), is_heard),
            nearness * has_hearers[:, :, None],
        ),
        "form": _mean(-(batch["form"] * form.log_softmax(-1)).sum(-1), batch["form"].sum(-1)),
        "gender": _mean(-(batch["gender"] * gender.log_softmax(-1)).sum(-1), batch["gender"].sum(-1)),
        "is_speech": _yes_or_no(is_speech, batch["is_speech"], batch["is_speech"] >= 0),
    }


@torch.autocast("cpu", enabled=False)
def chain_loss(pointer: Tensor, batch: Batch) -> Tensor:
    """Followed from a quote or a pronoun, pointers should end at a name or description of the right person.

    The way may lead through any pronoun, so a speaker's label teaches the unlabelled narration before it.
    """
    traits, entity = batch["traits"], batch["entity"]
    kind, order = traits[:, :, Trait.KIND], torch.arange(entity.shape[1], device=entity.device)
    is_end = (entity >= 0) & (kind == 2) & (batch["form"][:, :, PRON] <= 0.5)
    step = pointer.softmax(-1) * (order[:, None] != order)
    # Mentions point only backwards, so the sum over all paths is one triangular system.
    onward = step * (~is_end & (kind > 1))[:, :, None]
    ends = torch.diag_embed(is_end.float())
    arrives = step @ torch.linalg.solve_triangular(-onward, ends, upper=False, unitriangular=True)
    is_right = (entity[:, :, None] == entity[:, None]) & is_end[:, None]
    is_asked = (is_right & (order < order[:, None])).any(-1) & ~is_end & (kind < 3)
    right, anywhere = ((arrives * mask).sum(-1) + 1e-3 for mask in (is_right, is_end[:, None]))
    emphasis = 1 + 2 * ((kind == 1) | (traits[:, :, Trait.QUOTE] < 0))
    # A path that stops short costs only a little: the book stages may still find who is meant.
    return _mean(0.8 * anywhere.log() - right.log(), is_asked * emphasis)


def _choice(logits: Tensor, labels: Tensor) -> Tensor:
    each = cross_entropy(
        logits.flatten(0, -2).float(), labels.flatten(), ignore_index=UNKNOWN, reduction="none"
    )
    return _mean(each, labels.flatten() != UNKNOWN)


def _yes_or_no(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return _mean(
        binary_cross_entropy_with_logits(logits.float(), targets.clamp(min=0), reduction="none"), weights
    )


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)
