// Usage: program SCRIPT TEXT
// Runs the script, which finds the text in the global `text` and reports through `print`.
#include "common.h"
#include "duktape.h"

static duk_ret_t print(duk_context* context) {
  puts(duk_safe_to_string(context, 0));
  return 0;
}

int main(int count, char** paths) {
  require(count == 3, paths[0], "needs a script and a text");
  keep_heap();
  Bytes script = read_file(paths[1]);
  Bytes text = read_file(paths[2]);
  // Duktape takes strings to be valid UTF-8, which a text need not be.
  for (int i = 0; i < text.size; i++) text.data[i] &= 0x7f;
  duk_context* context = duk_create_heap_default();
  duk_push_c_function(context, print, 1);
  duk_put_global_string(context, "print");
  duk_push_lstring(context, (char*)text.data, text.size);
  duk_put_global_string(context, "text");
  int failed = duk_peval_string(context, (char*)script.data);
  require(!failed, paths[1], duk_safe_to_stacktrace(context, -1));
  duk_destroy_heap(context);
  free(text.data);
  free(script.data);
}
