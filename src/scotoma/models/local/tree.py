"""A batch of prompts as a tree of tokens, in which whatever they start with in common stands once."""

from collections.abc import Sequence

import torch

from scotoma.models.local.spans import Span

Unit = int | Span  # a text token, or a whole image


def unit_key(unit: Unit) -> int | str:
    return unit if isinstance(unit, int) else unit.digest


def token_count(units: Sequence[Unit]) -> int:
    return sum(1 if isinstance(unit, int) else len(unit) for unit in units)


class TokenTree:
    """Each token has a slot, numbered so that it comes after all that it may attend to."""

    def __init__(
        self, prompts: Sequence[Sequence[Unit]], room_to_grow: int, device: torch.device | str = "cpu"
    ) -> None:
        self.tokens: list[int] = []  # by slot; an image's slots hold 0
        self.paths: list[list[int]] = []  # by row: the slots of its prompt
        self.spans: list[tuple[int, Span]] = []  # each with its first slot
        self._owners: list[int] = []  # by slot: a row whose path holds it
        self._positions: list[int] = []  # by slot; an image's slots hold its start
        self._next_positions: list[int] = []  # by row

        branches: dict[tuple[int, int | str], int] = {}
        for row, units in enumerate(prompts):
            path: list[int] = []
            position = 0
            for unit in units:
                size, extent = (1, 1) if isinstance(unit, int) else (len(unit), unit.extent)
                branch = (path[-1] if path else -1, unit_key(unit))
                if branch not in branches:
                    branches[branch] = self._add(unit, size, row, position)
                path.extend(range(branches[branch], branches[branch] + size))
                position += extent
            self.paths.append(path)
            self._next_positions.append(position)

        self.capacity = len(self.tokens) + room_to_grow
        self._on_path = torch.zeros(len(prompts), self.capacity, dtype=torch.bool)
        for row, path in enumerate(self.paths):
            self._on_path[row, path] = True
        self._on_path = self._on_path.to(device)

    def grow(self, rows: Sequence[int], tokens: Sequence[int]) -> range:
        """Put a generated token at the end of each row, and return their slots."""
        slots = range(len(self.tokens), len(self.tokens) + len(rows))
        self.tokens += tokens
        self._owners += rows
        self._positions += [self._next_positions[row] for row in rows]
        for row in rows:
            self._next_positions[row] += 1
        self._on_path[rows, slots] = True
        return slots

    def seen_by(self, rows: Sequence[int]) -> torch.Tensor:
        """For each row, the slots on its path, among all that there is room for."""
        return self._on_path[rows]

    def visible(self, slots: Sequence[int]) -> torch.Tensor:
        """For each of `slots`, which slots it attends to: those on its own path, up to itself."""
        end, device = max(slots) + 1, self._on_path.device
        on_path = self._on_path[[self._owners[slot] for slot in slots], :end]
        return on_path & (torch.arange(end, device=device) <= torch.tensor(slots, device=device)[:, None])

    def inputs(self, slots: Sequence[int], embed: torch.nn.Embedding) -> tuple[torch.Tensor, torch.Tensor]:
        """The features and positions of `slots`, shaped as those of a span."""
        device = embed.weight.device
        depth = max((len(span.features) for _, span in self.spans), default=1)
        features = embed.weight.new_zeros(depth, len(slots), embed.weight.shape[1])
        features[0] = embed(torch.tensor([self.tokens[slot] for slot in slots], device=device))
        axes = max((len(span.positions) for _, span in self.spans), default=1)
        positions = torch.tensor([self._positions[slot] for slot in slots]).repeat(axes, 1)
        wanted = torch.tensor(slots)
        first = min(slots)
        for start, span in (each for each in self.spans if each[0] + len(each[1]) > first):
            inside = ((wanted >= start) & (wanted < start + len(span))).nonzero()[:, 0]
            if len(inside):
                offsets = wanted[inside] - start
                features[:, inside.to(device)] = span.features[:, offsets.to(device)]
                positions[:, inside] += span.positions[:, offsets]
        return features, positions.to(device)

    def _add(self, unit: Unit, size: int, row: int, position: int) -> int:
        first = len(self.tokens)
        if isinstance(unit, Span):
            self.spans.append((first, unit))
        self.tokens += [unit if isinstance(unit, int) else 0] * size
        self._owners += [row] * size
        self._positions += [position] * size
        return first
