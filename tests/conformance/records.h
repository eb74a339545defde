// The file through which the test and the program that runs instructions exchange states.
#pragma once

enum {
  // Fixed when the program is linked. The first stub is where jumps go.
  HONE_WINDOW = 0x10000000,
  HONE_WINDOW_WORDS = 16,
  HONE_STUBS = 0x20000000,
  HONE_STUB_BYTES = 32,
  HONE_ARRIVAL_BYTES = 12,              // Of each stub, before the next one's instruction.
  HONE_IMAGE = HONE_STUBS - (1 << 24),  // Near enough for a jump.

  // A record is these words, then the window's, then the cells.
  HONE_STUB_WORD = 0,
  HONE_END_WORD = 1,
  HONE_HEAD_WORDS = 2,

  // Otherwise the end is 1 if the instruction jumped, and 0 if not.
  HONE_TRAPPED = 2,
};
