"""If one word of a sentence changes, which parts of attention move?

First in an untrained layer, where everything can be predicted, then in the small model. Last, we
stop each of that model's heads in turn from reading the word, to see what its weight was worth.
"""

from typing import Any

import torch
from scipy.stats import spearmanr
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from lab.kit.models import load_model
from lab.workshop.ch19_attention.attention_layer import UntrainedLayer, attend, causal_mask
from shelf import Lab

SENTENCES = {"cat": "the cat sat on the mat", "dog": "the dog sat on the mat"}
CHANGED = 1  # The position at which they differ, counting from 0.
WIDTH, HEADS = 16, 2

# The untrained layer is float64. In the model, float32 sums in another order move a probability
# by about 1e-6 (see the lab `softmax`), which can swap the ranks of heads with almost no effect.
PRECISION = {
    "check": 1e-9,
    "untrained": 1e-9,
    "untrained.library_gap": 1e-14,
    "model": 2e-5,
    "model.blocking.rank_correlation": 0.005,
    "probe": 2e-5,
}
FINDINGS = """
In the untrained layer's first head, the changed word moves {untrained.moved.scores} scores and \
{untrained.moved.weights} weights.
In the small model it moves {model.next_token_moved:.1%} of the next token's probability.
The head whose blocking matters most has rank {model.blocking.strongest.rank_by_weight} of \
{len(model.blocking.heads)} by weight.
The rank correlation of weight and effect is {model.blocking.rank_correlation:.2f}.
"""


def share_moved(before: Tensor, after: Tensor) -> Tensor:
    """How much probability must be moved to turn one distribution into the other."""
    return (after - before).abs().sum(-1) / 2


def among_others(weights: Tensor) -> Tensor:
    """The later rows, with the changed word's column dropped and the rest scaled to add up to 1."""
    others = weights[..., CHANGED + 1 :, :].clone()
    others[..., CHANGED] = 0
    return others / others.sum(-1, keepdim=True)


def untrained() -> dict[str, Any]:
    layer = UntrainedLayer(WIDTH, HEADS)
    cat, dog = (layer(sentence) for sentence in SENTENCES.values())
    library = scaled_dot_product_attention(*layer.project(SENTENCES["cat"]), is_causal=True)
    return {
        "width": WIDTH,
        "head_width": cat.outputs.shape[-1],
        "words": {name: sentence.split() for name, sentence in SENTENCES.items()},
        "cat": vars(cat),
        "dog": vars(dog),
        "library_gap": (cat.outputs - library).abs().max(),
        "moved": {
            stage: ((getattr(dog, stage) - getattr(cat, stage))[0].abs() > 1e-12).sum()
            for stage in ("scores", "weights", "outputs")
        },
        "output_distance": (dog.outputs - cat.outputs)[0].norm(dim=-1),
        "moved_among_others": share_moved(*map(among_others, (cat.weights, dog.weights))).max(),
        "between_heads": share_moved(*cat.weights)[1:].mean(),
    }


def read(model: Any, tokenizer: Any, sentence: str) -> tuple[Tensor, Tensor, Tensor]:
    """Token ids; weights by layer, head, row and column; and the next token's probabilities."""
    model.set_attn_implementation("eager")  # The faster kinds do not hand back their weights.
    ids = tokenizer(sentence, add_special_tokens=False, return_tensors="pt").input_ids
    output = model(ids.to(model.device), output_attentions=True)
    return ids, torch.cat(output.attentions).cpu(), output.logits[0, -1].softmax(-1).cpu()


def with_each_head_blocked(model: Any, layer: Any, ids: Tensor) -> Tensor:
    """Next-token probabilities when one head may not read the changed word from the last row."""
    heads, length = model.config.num_attention_heads, ids.shape[1]
    allowed = causal_mask(length).repeat(heads, heads, 1, 1)
    allowed[range(heads), range(heads), -1, CHANGED] = False  # Copy h blocks head h.
    mask = {"attention_mask": torch.where(allowed, 0, -torch.inf).to(model.device)}
    with layer.self_attn.register_forward_pre_hook(
        lambda _, args, options: (args, options | mask), with_kwargs=True
    ):
        output = model(ids.repeat(heads, 1).to(model.device), logits_to_keep=1)
    return output.logits[:, -1].softmax(-1).cpu()


def blocking(model: Any, ids: Tensor, weights: Tensor, chances: Tensor) -> dict[str, Any]:
    heads = [
        {"layer": i, "head": h, "weight": weights[i, h, -1, CHANGED].item(), "effect": effect}
        for i, layer in enumerate(model.model.layers)
        for h, effect in enumerate(
            share_moved(chances, with_each_head_blocked(model, layer, ids)).tolist()
        )
    ]
    heads.sort(key=lambda head: -head["weight"])
    strongest = max(range(len(heads)), key=lambda i: heads[i]["effect"])
    correlation = spearmanr(*([head[key] for head in heads] for key in ("weight", "effect")))
    return {
        "brightest": heads[:5],
        "strongest": heads[strongest] | {"rank_by_weight": strongest + 1},
        "rank_correlation": correlation.statistic,
        # In the model's order, which a near-tie cannot disturb.
        "heads": sorted(heads, key=lambda head: (head["layer"], head["head"])),
    }


def trained() -> dict[str, Any]:
    model, tokenizer = load_model("small")
    (ids, cat, after_cat), (dog_ids, dog, after_dog) = (
        read(model, tokenizer, sentence) for sentence in SENTENCES.values()
    )
    if ids.shape != dog_ids.shape or (ids != dog_ids)[0].nonzero().tolist() != [[CHANGED]]:
        raise ValueError(f"the sentences must differ in token {CHANGED} and in no other")
    moved, others = share_moved(cat, dog), share_moved(among_others(cat), among_others(dog))
    return {
        "tokens": [tokenizer.decode([i]) for i in ids[0]],
        "heads": cat.shape[1],
        "layers": [
            {"moved": moved[i, :, CHANGED:].mean(), "among_others": others[i].mean()}
            for i in range(len(cat))
        ],
        "first_row_moved": moved[..., 0].max(),
        "first_head": {str(i): {"cat": cat[i, 0], "dog": dog[i, 0]} for i in (0, len(cat) // 2)},
        "last_row": cat[:, :, -1].mean(dim=(0, 1)),
        "next_token_moved": share_moved(after_cat, after_dog),
        "blocking": blocking(model, ids, cat, after_cat),
    }


def measure(lab: Lab) -> dict[str, Any]:
    identity, values = torch.eye(2).double(), torch.tensor([[2.0], [6.0]]).double()
    check = attend(identity, identity, values, causal_mask(2))
    return {"check": vars(check), "untrained": untrained(), "model": trained()}


def probe(lab: Lab) -> dict[str, Any]:
    model, tokenizer = load_model("small")
    ids, weights, chances = read(model, tokenizer, SENTENCES["cat"])
    blocked = with_each_head_blocked(model, model.model.layers[0], ids)
    return {
        "untrained": UntrainedLayer(WIDTH, HEADS)(SENTENCES["cat"]).outputs[:, -1],
        "weights": weights[-1, 0, -1],
        "effects": share_moved(chances, blocked),
    }


if __name__ == "__main__":
    Lab.main(measure, probe)
