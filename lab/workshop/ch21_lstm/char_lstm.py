"""A language model of letters: its training windows, its layers, and the loss it learns from."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

START, STOP = "<", ">"
ALPHABET = START + STOP + ascii_lowercase
IGNORED = -100  # The target that torch's cross-entropy skips.
State = tuple[torch.Tensor, torch.Tensor]


def encode(text: str) -> list[int]:
    if strangers := set(text) - set(ALPHABET):
        raise ValueError(f"{text!r} holds {min(strangers)!r}, which is not in {ALPHABET!r}")
    return [ALPHABET.index(character) for character in text]


class Windows(Dataset):
    """Every run of `length` characters inside one marked name, and the same run one step on.

    A name too short to fill a window is padded, and the padding's targets are ignored.
    """

    def __init__(self, names: Sequence[str], length: int) -> None:
        inputs, targets = [], []
        for name in names:
            ids = encode(START + name + STOP)
            for first in range(max(1, len(ids) - length)):
                run = ids[first : first + length + 1]
                padding = length + 1 - len(run)
                inputs.append(run[:-1] + encode(STOP) * padding)
                targets.append(run[1:] + [IGNORED] * padding)
        self.inputs, self.targets = torch.tensor(inputs), torch.tensor(targets)

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        return self.inputs[index], self.targets[index]


def whole_names(names: Sequence[str]) -> Windows:
    """One window a name, long enough for the longest, so that each character is a target once."""
    return Windows(names, max(map(len, names)) + 1)


class StackedLSTM(nn.Module):
    """What `nn.LSTM(..., layers, dropout=dropout, batch_first=True)` computes, a layer at a time.

    On Apple's GPUs, some versions of torch leave that built-in dropout out of the gradients
    (pytorch#190056), or leave it on in evaluation (pytorch#180744).
    """

    def __init__(self, inputs: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [inputs] + [width] * (layers - 1)
        self.layers = nn.ModuleList(nn.LSTM(size, width) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, rows: torch.Tensor, state: State | None = None) -> tuple[torch.Tensor, State]:
        steps, states = rows.transpose(0, 1), []  # An nn.LSTM reads (place, window, features).
        for i, layer in enumerate(self.layers):
            before = (state[0][i : i + 1], state[1][i : i + 1]) if state else None
            steps, after = layer(self.dropout(steps) if i else steps, before)
            states.append(after)
        h, c = map(torch.cat, zip(*states, strict=True))
        return steps.transpose(0, 1), (h, c)


class CharLSTM(nn.Module):
    def __init__(self, width: int = 256, layers: int = 2, dropout: float = 0.5) -> None:
        super().__init__()
        # The stack drops out between its layers only, so the last layer's output has its own.
        self.lstm = StackedLSTM(len(ALPHABET), width, layers, dropout)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(width, len(ALPHABET))

    def forward(self, ids: torch.Tensor, state: State | None = None) -> tuple[torch.Tensor, State]:
        """Logits for the character after each one, and the state. No state means all zeros."""
        one_hot = functional.one_hot(ids.to(self.head.weight.device), len(ALPHABET)).float()
        outputs, after = self.lstm(one_hot, state)
        return self.head(self.dropout(outputs)), after


def target_losses(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """-ln p of every target that is not padding, row after row."""
    targets = targets.to(logits.device)
    real = targets != IGNORED
    return functional.cross_entropy(logits[real], targets[real], reduction="none")


def train_epoch(model: CharLSTM, optimizer: Any, batches: DataLoader, clip: float) -> Any:
    """One pass. Returns the mean loss of a target, and each update's gradient length unclipped."""
    model.train()
    total, count, lengths = 0.0, 0, []
    for inputs, targets in batches:
        logits, _ = model(inputs)  # Shuffled windows are unrelated, so each starts from zeros.
        losses = target_losses(logits, targets)
        optimizer.zero_grad()
        losses.mean().backward()
        lengths.append(nn.utils.clip_grad_norm_(model.parameters(), clip).item())
        optimizer.step()
        total, count = total + losses.sum().item(), count + len(losses)
    return total / count, lengths


@torch.no_grad()
def evaluate(model: CharLSTM, windows: Windows) -> torch.Tensor:
    """Each target's loss, with dropout off."""
    model.eval()
    return target_losses(model(windows.inputs)[0], windows.targets).cpu()
