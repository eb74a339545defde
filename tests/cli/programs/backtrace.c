// Counts its own frames, which takes an unwind table for each function on the way.
#include <stdio.h>
#include <unwind.h>

static _Unwind_Reason_Code count_frame(struct _Unwind_Context* context, void* count) {
  ++*(int*)count;
  return _URC_NO_REASON;
}

__attribute__((noinline)) int descend(int levels) {
  volatile int frames = 0;
  if (levels > 0) {
    frames = descend(levels - 1);
  } else {
    int count = 0;
    _Unwind_Backtrace(count_frame, &count);
    frames = count;
  }
  return frames;
}

int main(void) {
  int frames[4];
  for (int at = 0; at < 4; ++at) frames[at] = descend(at * at);
  for (int at = 1; at < 4; ++at) printf("%d ", frames[at] - frames[0]);
  return 0;
}
