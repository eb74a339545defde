// Dead: a delay of at most the length goes below zero by at most the length.
_Noreturn void dead(void);

int delay_line(const short* line, int length, int now, int delay) {
  if (now < 0 || now >= length || delay < 0 || delay > length) return 0;
  int then = now - delay;
  if (then < 0) then += length;
  if (then < 0 || then >= length) dead();
  return line[then];
}
