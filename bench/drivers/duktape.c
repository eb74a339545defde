#include <duktape.h>

#include "common.h"

static duk_ret_t print(duk_context* context) {
  puts(duk_safe_to_string(context, 0));
  return 0;
}

int main(int count, char** paths) {
  duk_context* context = duk_create_heap_default();
  duk_push_c_function(context, print, 1);
  duk_put_global_string(context, "print");
  for (int i = 1; i < count; i++) {
    int size;
    duk_compile_string(context, 0, (char*)read_file(paths[i], &size));
    // A round trip through bytecode, which scripts cannot ask for.
    duk_dump_function(context);
    duk_load_function(context);
    if (duk_pcall(context, 0)) {
      puts(duk_safe_to_stacktrace(context, -1));
      return 1;
    }
    duk_push_context_dump(context);
    puts(duk_get_string(context, -1));
    duk_gc(context, DUK_GC_COMPACT);
  }
  duk_destroy_heap(context);
}
