"""AdamW with a clipped gradient, for one network."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from vnner.model.config import Recipe, Schedule
from vnner.model.trained import TOP_LAYERS
from vnner.training.checkpoint import Groups

Gradients = dict[str, Tensor]  # by the parameter's name; one that took no part has none

_LARGEST_GRADIENT = 5.0


class Optimiser:
    """Calls torch's function, since its class imports the compiler, which takes over a second."""

    def __init__(
        self,
        network: nn.Module,
        recipe: Recipe,
        schedule: Schedule,
        frozen_rows: Mapping[str, Tensor],
    ) -> None:
        """`frozen_rows` has the rows of each embedding table that get no gradient."""
        self._recipe, self._frozen_rows = recipe, frozen_rows
        self._rates = {False: schedule.lower_rate, True: recipe.top_rate}  # by whether it is on top
        self._parameters: dict[str, Tensor] = dict(network.named_parameters())
        own = self._parameters.items()
        self.state: Groups = {
            "first_moments": {name: torch.zeros_like(values) for name, values in own},
            "second_moments": {name: torch.zeros_like(values) for name, values in own},
            "steps": {name: values.new_zeros(()) for name, values in own},
        }

    def gradients(self, loss: Tensor) -> Gradients:
        """Leaves each parameter's `grad` alone, so that threads can do this side by side."""
        found = torch.autograd.grad(loss, list(self._parameters.values()), allow_unused=True)
        pairs = zip(self._parameters, found, strict=True)
        # The two biases of an LSTM get one and the same tensor, and `step` writes to each.
        return {
            name: values.clone() if "bias_hh" in name else values.contiguous()
            for name, values in pairs
            if values is not None
        }

    @torch.no_grad()
    def step(self, parts: Sequence[Gradients], pace: float) -> None:
        """Follows the sum of the micro-batches' gradients, at this share of the peak rate."""
        gradients, *others = parts
        for other in others:
            for name, values in other.items():
                gradients[name] += values
        for name in self._frozen_rows.keys() & gradients:
            gradients[name].index_fill_(0, self._frozen_rows[name], 0)
        norm = nn.utils.get_total_norm(gradients.values(), foreach=True)
        excess = (norm / _LARGEST_GRADIENT).clamp(min=1)
        for is_top, rate in self._rates.items():
            names = [name for name in gradients if name.startswith(TOP_LAYERS) == is_top]
            adamw(
                params=[self._parameters[name] for name in names],
                grads=[gradients[name] for name in names],
                exp_avgs=[self.state["first_moments"][name] for name in names],
                exp_avg_sqs=[self.state["second_moments"][name] for name in names],
                max_exp_avg_sqs=[],
                state_steps=[self.state["steps"][name] for name in names],
                fused=True,
                grad_scale=excess,  # divides the gradients
                amsgrad=False,
                beta1=0.9,
                beta2=0.98,
                lr=self._recipe.learning_rate * rate * pace,
                weight_decay=self._recipe.weight_decay,
                eps=1e-8,
                maximize=False,
            )
