"""A hash table that lends restaurant slots to dishes that come and go.

Almost any two substrings could become neighbours, and any two phrases partners, which is far too
many dishes to number in advance. So a key has a slot only for as long as it occurs. A key is two or
three integers from 0 to 2**31 - 1.

>>> pairs = make_slots(capacity=10)
>>> slot = claim_slot(pairs, 7, 3)
>>> int(slot), int(find_slot(pairs, 7, 3)), int(find_slot(pairs, 3, 7))
(1, 1, 0)
>>> release_slot(pairs, slot)
>>> int(find_slot(pairs, 7, 3))
0
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from npb_lib.compiled import inlined

#: The fields that every entry has.
FIELDS = [(name, np.uint32) for name in ("first", "second", "third", "next")]


class Slots(NamedTuple):
    """Each bucket starts a linked list of entries. A key's *slot* is the index of its entry.

    Slot 0 ends every list and is never lent. Its own ``next`` starts the list of free slots.
    """

    buckets: np.ndarray
    entries: np.ndarray


def make_slots(capacity: int, more_fields: Sequence[tuple[str, type]] = ()) -> Slots:
    """Return an empty table that can hold ``capacity`` keys, each with any fields of your own."""
    entries = np.zeros(capacity + 1, np.dtype((np.record, [*FIELDS, *more_fields]), align=True))
    entries["next"][:-1] = np.arange(1, capacity + 1)
    return Slots(np.zeros(2 ** capacity.bit_length(), np.uint32), entries)


@inlined
def _bucket(slots: Slots, first: int, second: int, third: int) -> int:
    mixed = np.int64(first) * 1_000_000_007 + np.int64(second) * 618_033_989
    mixed += np.int64(third) * 715_827_883
    return int(np.uint64((mixed >> 10) & (len(slots.buckets) - 1)))


@inlined
def find_slot(slots: Slots, first: int, second: int, third: int = 0) -> int:
    """Return the key's slot. If it has none, return 0, a slot in which nobody ever sits."""
    slot = slots.buckets[_bucket(slots, first, second, third)]
    while slot:
        entry = slots.entries[slot]
        if entry.first == first and entry.second == second and entry.third == third:
            break
        slot = entry.next
    return slot


@inlined
def claim_slot(slots: Slots, first: int, second: int, third: int = 0) -> int:
    """Return the key's slot, first lending it one if need be."""
    slot = find_slot(slots, first, second, third)
    if not slot:
        bucket, slot = _bucket(slots, first, second, third), slots.entries[0].next
        if not slot:
            raise ValueError("Every slot is lent: there are more dishes than were allowed for.")
        entry = slots.entries[slot]
        slots.entries[0].next = entry.next
        entry.first, entry.second, entry.third = first, second, third
        entry.next = slots.buckets[bucket]
        slots.buckets[bucket] = slot
    return slot


@inlined
def release_slot(slots: Slots, slot: int) -> None:
    """Take a slot back from its key."""
    entry = slots.entries[slot]
    bucket = _bucket(slots, entry.first, entry.second, entry.third)
    earlier = slots.buckets[bucket]
    if earlier == slot:
        slots.buckets[bucket] = entry.next
    else:
        while slots.entries[earlier].next != slot:
            earlier = slots.entries[earlier].next
        slots.entries[earlier].next = entry.next
    entry.next = slots.entries[0].next
    slots.entries[0].next = slot
