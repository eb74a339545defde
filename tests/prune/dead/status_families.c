// Dead: the status is in 200..206 or 400..431, never a redirection.
_Noreturn void dead(void);

int status_families(unsigned detail, int failed, int* log, int n) {
  int status;
  if (failed) {
    status = 400 + detail % 32;
    log[0]++;
  } else {
    status = 200 + detail % 7;
    log[1]--;
  }
  for (int i = 2; i < n; i++) log[i] = status;
  if (status >= 300 && status < 400) dead();
  return status;
}
