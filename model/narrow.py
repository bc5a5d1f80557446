"""Taking heads and feed-forward units out of a network, with the least change to what it gives."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from slotwise.models.guided.network import Network

DAMPING = 1e-3  # of the units' mean square, for those that the sample hardly fires

Moments = dict[str, Tensor]
"""For each map that ends an attention or a feed-forward layer, the products of its inputs."""


def moments_of(network: Network, read_sample: Callable[[], object]) -> Moments:
    """`read_sample` passes typical input through the network."""
    names = {m: name for name, m in network.named_modules() if name.endswith("output.dense")}
    moments: Moments = {}

    def note(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        fired = F.pad(inputs[0], (0, 1), value=1)  # the bias is a last unit, which is always on
        moments[names[linear]] = moments.get(names[linear], 0) + (fired.T @ fired).double()

    hooks = [linear.register_forward_pre_hook(note) for linear in names]
    with torch.no_grad():
        read_sample()
    for hook in hooks:
        hook.remove()
    return moments


def narrowed(network: Network, moments: Moments, heads: int, units: int) -> dict[str, Tensor]:
    """The weights of a network that has so many heads and units in each layer."""
    weights, biases = network.state_dict(), []

    def keep(count: int, size: int, last: str, *before: str) -> Tensor:
        """Leave `count` groups of `size` units between the map `last` and those before it."""
        whole = torch.cat([weights[f"{last}.weight"], weights[f"{last}.bias"][:, None]], 1)
        groups, refitted = fewer_groups(whole.double(), moments[last], count, size)
        kept = (size * groups[:, None] + torch.arange(size)).flatten()
        weights[f"{last}.weight"], weights[f"{last}.bias"] = refitted[:, kept], refitted[:, -1]
        for name in before:
            for part in (f"{name}.weight", f"{name}.bias"):
                weights[part] = weights[part][kept]
        return groups

    for depth, own_biases in enumerate(weights["biases"]):
        layer = f"encoder.model.encoder.layer.{depth}"
        keep(units, 1, f"{layer}.output.dense", f"{layer}.intermediate.dense")
        projections = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        size = network.attention_width // network.head_count
        biases.append(
            own_biases[keep(heads, size, f"{layer}.attention.output.dense", *projections)]
        )
    return weights | {"biases": torch.stack(biases)}


def fewer_groups(weights: Tensor, moments: Tensor, count: int, size: int) -> tuple[Tensor, Tensor]:
    """The groups of inputs that stay, and weights in which they make up for the others.

    The one that is missed least goes first, and the rest are refitted by least squares, as in
    Optimal Brain Surgeon (Hassibi and Stork 1992).
    """
    damping = DAMPING * moments.diag()[:-1].mean() * torch.eye(len(moments))
    inverse = torch.linalg.inv(moments + damping)
    weights = weights.clone()
    groups = torch.arange(len(moments) - 1).view(-1, size)
    while len(groups) > count:
        blocks = torch.linalg.inv(inverse[groups[:, :, None], groups[:, None]])
        own = weights.T[groups]
        least = int((own * (blocks @ own)).sum((1, 2)).argmin())
        gone = groups[least]
        shares = blocks[least] @ inverse[gone]
        weights.addmm_(weights[:, gone], shares, alpha=-1)
        inverse.addmm_(inverse[:, gone], shares, alpha=-1)
        groups = torch.cat([groups[:least], groups[least + 1 :]])
    return groups[:, 0] // size, weights
