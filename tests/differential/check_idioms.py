"""The pieces of C from which checks.py builds its functions. Blank lines separate them.

An idiom reads n and m, of an 8-bit type T, and k, which is in 1..8. W is a wider type, K a small
constant and TOP the greatest T. `right~slip~slip` is mostly its first choice, which tends to make
the checks true, and @one~other@ is any of its choices. BODY(x) is more code, using x.

For every choice and type, an idiom must end and have no undefined behaviour. ROUND bounds the loops
that might not end. T is never S, the signed _BitInt(8), whose arithmetic must not overflow.
"""

_STRAIGHT = """
if (n >= 0 && m >= 0 && m `<~<=` n && k `<=~!=` n) {
  T at = m + k; if (at `>=~>` n) at -= n; CHECK(at < n); BODY(at); }

if (m `<=~!=` n) { T room = n - m, take = MIN(k, room + `0~1`), end;
  CHECK(!__builtin_add_overflow(m, take, &end)); CHECK(end <= n); BODY(end); }

if (m >= 0 && m `<~<=` n) { T words = `n / K + (n % K != 0)~(T)(n + K - 1) / K~n / K`;
  CHECK(m / K < words); BODY(words); }

if (n `>~>=` 0 && m > 0 && n % m == `0~1`) { CHECK(m <= n); BODY(n / m); }

{ S x = n, y = m, z; if ((x ^ y) `<~<=` 0) {
  CHECK(!`__builtin_add_overflow~__builtin_sub_overflow`(x, y, &z)); BODY(z); } }

if (m > 0 && n >= 0 && n <= `TOP~(TOP + 1)` / m) { T product;
  CHECK(!__builtin_mul_overflow(n, m, &product)); CHECK(product >= n); BODY(product); }

{ T end; if (!__builtin_add_overflow(m, k, &end) && end `<=~- 1 <=` n) {
  CHECK(m < n); CHECK((T)(end - 1) < n); BODY(end); } }

if (m < n) { T middle = `m + (n - m) / 2~(T)(m + n) / 2~m + (T)(n - m) / 2~(m + n + 1) >> 1`;
  CHECK(middle >= m && middle < n); BODY(middle); }

{ T tail = n & -4; switch (n & `3~7`) {
  case 3: CHECK((T)(tail + `2~3`) < n); note(3);
  case 2: CHECK((T)(tail + 1) < n); note(2);
  case 1: CHECK(tail < n); BODY(tail); break;
  default: CHECK(tail == n); } }

{ T bit = 1 << (n & 7); note(bit); T width = (uint8_t)n `<~<=` 4 ? bit : m & 7; CHECK(width <= 8); }

if (m >= 0 && n < @64~100~127@) { S x = n, y = m, rest;
  CHECK(!__builtin_sub_overflow(x, `MIN(x, y)~MAX(x, y)~y`, &rest)); BODY(rest); }

{ T at = m; int known = 0;
  if (table[(uint8_t)n] & 1) { at = n >> 1; note(at); known = n `>~>=` 0; }
  BODY(at); if (known) CHECK(at < n); }

{ T limit; if (table[(uint8_t)m] & 2) { limit = n; note(1); } else { limit = m * m; mark(n); }
  if (k `<~>` limit) note(limit); CHECK(k < limit || limit == n || limit % K); }

{ T at; if (n & k) { at = m & 15; mark(n); } else { at = m * n; note(m); }
  CHECK(at < `16~15` || at > @17~40~100@); note(at); }

{ T at = m; if (m < n) { note(m); } else { mark(m); at = table[(uint8_t)m] - 1; }
  CHECK(at `<~<=` n); note(at); }

{ T at; switch (table[(uint8_t)n] & 3) {
  case 0: at = m % K; mark(m); break;
  case 1: at = MIN(m, K); note(n); break;
  default: at = m >> (k & 3); }
  CHECK(at `<=~<` K); note(at); }
"""

_LOOPS = """
for (T i = @0~m@; i < n; i++) { CHECK((T)(n - `1~0~2` - i) < n); BODY(i); }

for (T i = 1; i < n; i++) { T up = (i - `1~2`) / K; CHECK(up < n && up >= 0); BODY(up); }

for (T i = n; i > @0~m@; i--) { T at = i - `1~2~0`; CHECK(at < n); BODY(at); }

for (S i = m; i < (S)n; i++) { S at = k & 1 ? i : (S)m; CHECK(at + `0~1` < (S)n); BODY(at); }

for (S i = n; i > (S)m; i--) { S at = i - (S)1; CHECK(at `>=~>` (S)m && at < (S)n); BODY(at); }

{ T end = n & `-4~-2`; for (T i = 0; i != end; i += 4) {
  CHECK((uint8_t)(i + 3) < (uint8_t)end); BODY(i); } }

if (n >= 0 && n <= TOP / K + `0~1`) { T end = n * K; for (T i = 0; i != end; i += K) {
  ROUND; CHECK((T)(i + K - 1) < end); BODY(i); } }

if (m `<=~!=` n) for (T i = m; i != n; i++) { CHECK(i + `0~1` < n); BODY(i); }

for (T i = m; `n - i >= K~(T)(i + K) <= n~n - i >= K - 1`; i += K) {
  ROUND; CHECK((T)(i + K - 1) < n); BODY(i); }

if (n `>~>=` 0) { T lo = 0, hi = n - 1; while (lo < hi) {
  CHECK(lo < n && hi < n); BODY(lo); if (table[(uint8_t)(lo ^ hi)] < m) lo++; else hi--; } }

{ T lo = 0, hi = n; while (lo `<~<=` hi) { ROUND;
  T middle = `lo + (hi - lo) / 2~(T)(lo + hi) / 2`; CHECK(middle < n); CHECK(middle >= lo);
  BODY(middle); if (@middle~table[(uint8_t)middle]@ < m) lo = middle + 1; else hi = middle; } }

{ T at = m; while (at >= 0 && `at < n / 2~at <= n / 2~(T)(2 * at + 1) < n`) { ROUND;
  T child = 2 * at + 1; if (child + 1 `<~<=` n && table[(uint8_t)child] & 1) child++;
  CHECK(child < n); CHECK(child > at); BODY(child); at = child; } }

if (m `<~<=` n) for (T at = m; at > 0; @at >>= 1~at /= 3~at &= at - 1@) { CHECK(at < n); BODY(at); }

{ T kept = `0~1`; for (T i = 0; i < n; i++) if (table[(uint8_t)i] > m) {
  CHECK(kept < n); mark(kept); kept += `1~1 + (i == m)`; } BODY(kept); }

{ T best = 0; int found = `0~m == 128 - k`;
  for (T i = 0; i < n; i++) if (table[(uint8_t)i] == m) { best = i + `0~1`; found = 1; }
  if (found) { CHECK(best < n); BODY(best); } }

{ T total; if (!__builtin_add_overflow(n, m, &total) `&& 1~|| n == TOP`) { T i = 0, j = 0, out = 0;
  while (i < n && j `<~<=` m) { CHECK(out < total); mark(out++);
    if (table[(uint8_t)i] < table[(uint8_t)j]) i++; else j++; } } }

for (T at = 0; at < n;) { T take = `MIN(n - at, k)~(T)(at + k) > n ? n - at : k`; ROUND;
  for (T j = 0; j < take; j++) { CHECK((T)(at + j + `0~1`) < n); note(j); } at += take; }

{ T rows = n & 15, columns = m & 31, cells = rows * columns;
  if (rows * columns <= TOP + `0~1~9`) for (T r = 0; r < rows; r++)
    for (T c = 0; c `<~<=` columns; c++) { CHECK((T)(r * columns + c) < cells); note(c); } }

for (T i = 1; i < (n & 31); i++) { T j = i;
  while (j `>=~>` k && table[(uint8_t)j] > m) { mark(j); j -= k; }
  CHECK(j + `0~1` < (n & 31)); note(j); }

if (m >= 0 && m `<~<=` n) { T at = m; for (int left = k * 3; left--;) {
  CHECK(at < n); BODY(at); at += `1~2`; if (at == n) at = 0; } }

{ T side = 0; for (T i = `0~m`; i < n; i++) {
  if (i % 2 == 0) CHECK(side == 0); BODY(side); side = 1 - side; } }

for (T at = 0; at < n;) { ROUND; T length = table[(uint8_t)(at ^ m)] % K + 1;
  if (`length > n - at~(T)(at + length) > n~length - 1 > n - at`) break;
  CHECK((T)(at + length - 1) < n); BODY(at); at += length; }

if (`m <= n && k <= n - m~(T)(m + k) <= n`) for (W i = 0; i < k; i++) {
  CHECK((T)(m + i) < n); BODY(i); }

for (W i = 0; i < (uint8_t)n; i++) { CHECK(@i~i + k~i * K~(T)(i + k)@ @<~<=@ (W)m); BODY(i); }

for (W i = (uint8_t)n; i > 0; i--) { BODY(i); CHECK(@i - 1~i - k~(T)i@ @<~>=@ (W)m); }

for (W i = k; i < (uint8_t)n; i += K) { mark(i); CHECK(i + @0~1~K@ < (uint8_t)m); BODY(i); }

for (T i = @0~k@; i < n; i++) { note(i); CHECK(@i~(T)(i + k)~(T)(i * K)~(T)(n - i)@ @<~<=~!=@ m);
  if (table[(uint8_t)i] == m) @break~return sum@; }

for (T i = n; i > k; i--) { BODY(i); CHECK(@i~(T)(i - k)~(T)(i + K)@ @>~>=~<@ m); }

for (T i = 0; i < n; i++) { T at; note(i);
  CHECK(!__builtin_@add~sub~mul@_overflow(@i, m~m, i~i, k@, &at)); sum += at; }
"""

STRAIGHT = _STRAIGHT.strip().split("\n\n")
LOOPS = _LOOPS.strip().split("\n\n")
