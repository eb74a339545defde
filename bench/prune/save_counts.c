// Writes the counters that count.cc adds to the file `counts`, as the program ends.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

extern uint64_t hone_counts[], hone_sites;

__attribute__((destructor)) static void save_counts(void) {
  FILE* file = fopen("counts", "w");
  if (!file) abort();
  for (uint64_t site = 0; site < hone_sites; site++)
    fprintf(file, "%" PRIu64 "\n", hone_counts[site]);
  if (fclose(file) != 0) abort();
}
