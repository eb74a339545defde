"""Turns the inputs that `hone verify` prints into a witness for the native runner.

Addresses are folded into the runner's page, which keeps overlaps and alignment. What has no place
in the runner's state is left out.
"""

import re
from typing import Any

import state
from state import Assignment, Witness
from subject import Subject

_Input = dict[str, Any]


def _place(subject: Subject, name: str) -> tuple[int, int] | None:
    """The offset and size of a parameter, a register or a stack slot, or of a named part of one."""
    found = re.fullmatch(r"(\w+)(?:\.coerce(\d?))?(?:\[(\d+):(\d+)\])?([-+]\d+)?", name)
    if not found:
        return None
    base, half, high, low, distance = found.groups()
    if parameter := next((p for p in subject.parameters if p.name == base), None):
        offset = parameter.offsets[int(half or 0)]
        bits = 64 if parameter.is_pointer else max(8, parameter.type.bits)
    elif base in state.GENERAL:
        number, bits = state.GENERAL[base]
        offset = 8 * number
    elif re.fullmatch(r"[xy]mm\d+", base):
        offset, bits = state.VECTORS + 32 * int(base[3:]), 64
    elif base == "stack" and distance:
        offset, bits = state.RETURN_ADDRESS + int(distance), 64
        return (offset, 8) if state.STACK <= offset <= state.MEMORY - 8 else None
    else:
        return None
    if high:
        return offset + int(low) // 8, (int(high) + 1 - int(low)) // 8
    return offset, bits // 8


def _in_memory(row: _Input, stack_pointer: int | None) -> list[Assignment]:
    address, value = int(row["address"], 16), int(row["value"], 16)
    named = re.fullmatch(r"(\w+)([-+]\d+)?", row.get("global", ""))
    if named and named[1] in state.GLOBALS:
        offset = state.GLOBALS[named[1]] + int(named[2] or 0)
    elif stack_pointer is not None and abs(address - stack_pointer) < 1024:
        offset = state.RETURN_ADDRESS + address - stack_pointer
    else:
        offset = state.MEMORY + address % state.PAGE
    fits = state.STACK <= offset <= state.MEMORY + state.PAGE - row["bytes"]
    return [Assignment(offset, row["bytes"], value)] if fits else []


def witness(subject: Subject, inputs: list[_Input]) -> Witness:
    values = {row["name"]: int(row["value"], 16) for row in inputs if "address" not in row}
    pointers = {parameter.offset for parameter in subject.parameters if parameter.is_pointer}
    parts = []
    # Junk is given as a whole register, of which an argument is a part: so the widest goes first.
    places = [(place, value) for name, value in values.items() if (place := _place(subject, name))]
    for (offset, size), value in sorted(places, key=lambda pair: -pair[0][1]):
        is_address = offset in pointers and value != 0
        folded = f"memory+{value % state.PAGE}" if is_address else value
        parts.append(Assignment(offset, size, folded))
    if values.keys() & state.FLAG_BITS.keys():
        flags = sum(values.get(name, 0) << bit for name, bit in state.FLAG_BITS.items())
        parts.append(Assignment(state.FLAGS, 8, flags))
    for row in inputs:
        if "address" in row:
            parts += _in_memory(row, values.get("rsp"))
    return tuple(parts)
