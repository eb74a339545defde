"""LLVM IR for a function with n if/else diamonds in a row, each followed by a dead test.

A value changes by one or two in each diamond, so there are 2^n paths. Both sides of a test
meet again, so that no test follows from the one before it: each proof goes back to the entry.
"""

from collections.abc import Callable
from dataclasses import dataclass

LIVE_CALL = "call i1 @choose()"
DEAD_CALL = "call void @dead()"


@dataclass(frozen=True)
class Family:
    name: str
    # Defines %x0, and goes on to %step1.
    entry: str
    operation: str
    # A comparison that is never true, given the number of diamonds so far.
    test: Callable[[int], str]


RANGES = Family(
    "constant ranges",
    "  %x0 = and i32 %start, 255\n  br label %step1",
    "add",
    lambda step: f"icmp sgt i32 %x{step}, {255 + 2 * step}",
)
RELATIONS = Family(
    "relations",
    "  %x0 = load i32, ptr %out, !noundef !{}\n"
    "  %below = icmp slt i32 %x0, %limit\n"
    "  br i1 %below, label %step1, label %exit",
    "sub nsw",
    lambda step: f"icmp sge i32 %x{step}, %limit",
)


def diamond(family: Family, step: int) -> str:
    return f"""\
step{step}:
  %choice{step} = {LIVE_CALL}
  br i1 %choice{step}, label %then{step}, label %else{step}
then{step}:
  %a{step} = {family.operation} i32 %x{step - 1}, 1
  br label %join{step}
else{step}:
  %b{step} = {family.operation} i32 %x{step - 1}, 2
  br label %join{step}
join{step}:
  %x{step} = phi i32 [ %a{step}, %then{step} ], [ %b{step}, %else{step} ]
  %test{step} = {family.test(step)}
  br i1 %test{step}, label %dead{step}, label %step{step + 1}
dead{step}:
  {DEAD_CALL}
  br label %step{step + 1}
"""


def module(family: Family, count: int) -> str:
    diamonds = "".join(diamond(family, step) for step in range(1, count + 1))
    return f"""\
declare i1 @choose()
declare void @dead()

define void @diamonds(i32 noundef %start, i32 noundef %limit, ptr %out) {{
entry:
{family.entry}
{diamonds}step{count + 1}:
  store i32 %x{count}, ptr %out
  br label %exit
exit:
  ret void
}}
"""
