"""What a checkpoint keeps of training in torch."""

from collections.abc import Mapping

import torch
from torch import Tensor

from embedtool.compute.arrays import Array


class TorchState:
    """The optimiser's parameters and moments, other tensors that change, and the CPU's generator."""

    def __init__(self, optimizer: torch.optim.Optimizer | None, *tensors: Tensor) -> None:
        self._optimizer, groups = optimizer, optimizer.param_groups if optimizer else []
        self._tensors = [*(weight for group in groups for weight in group["params"]), *tensors]

    def arrays(self) -> Mapping[str, Array]:
        tensors = {f"tensor.{number}": tensor for number, tensor in enumerate(self._tensors)}
        for number, moments in self._optimizer.state_dict()["state"].items() if self._optimizer else ():
            tensors |= {f"moment.{number}.{name}": moment for name, moment in moments.items()}
        tensors["random"] = torch.get_rng_state()
        return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        for number, tensor in enumerate(self._tensors):
            tensor.detach().copy_(torch.from_numpy(arrays[f"tensor.{number}"]))
        moments: dict[int, dict[str, Tensor]] = {}
        for key, array in arrays.items():
            if key.startswith("moment."):
                _, place, name = key.split(".")
                moments.setdefault(int(place), {})[name] = torch.tensor(array)
        if self._optimizer:
            self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": moments})
        torch.set_rng_state(torch.tensor(arrays["random"]))
