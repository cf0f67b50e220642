from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def group_by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Groups in the order of their first items."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def distinct(items: Iterable[Key]) -> list[Key]:
    return list(dict.fromkeys(items))


def even_batches(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """As few batches as hold the items, with no straggler left alone in the last."""
    count = -(-len(items) // most)
    ends = [-(-len(items) * (i + 1) // count) for i in range(count)]
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]
