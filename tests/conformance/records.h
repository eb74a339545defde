// The file through which the test and the program that runs instructions exchange states.
#pragma once

// Fixed when the program is linked. The first stub is where jumps go.
#define HONE_WINDOW 0x10000000
#define HONE_WINDOW_WORDS 16
#define HONE_STUBS 0x20000000
#define HONE_STUB_BYTES 32

// A record is these words, then the window's, then the cells.
#define HONE_STUB_WORD 0
#define HONE_END_WORD 1
#define HONE_HEAD_WORDS 2

// Otherwise the end is 1 if the instruction jumped, and 0 if not.
#define HONE_TRAPPED 2
