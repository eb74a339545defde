// Dead: i >= taps-1 and t < taps put i-t in 0..i.
_Noreturn void dead(void);

void fir_taps(unsigned* out, const unsigned* in, unsigned n, const unsigned* weights,
              unsigned taps) {
  if (taps == 0) return;
  for (unsigned i = taps - 1; i < n; i++)
    for (unsigned t = 0; t < taps; t++) {
      if (i - t >= n) dead();
      out[i] += weights[t] * in[i - t];
    }
}
