# Run by scripts/fuzz from the top of the repository, with OUT set to the folder for the results.
CXX := clang++-22 --gcc-install-dir=$(dir $(shell g++ -print-libgcc-file-name))
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
CXXFLAGS := -std=gnu++23 -O1 -gline-tables-only -ffunction-sections -fdata-sections -Isrc -MMD -MP \
  -D_GLIBCXX_ASSERTIONS -DHONE_ROOT='"$(CURDIR)"' $(SANITIZE) -fsanitize=fuzzer-no-link

support := $(addprefix src/support/,files format progress)
machine := $(addprefix src/machine/,description formula instruction interpreter) \
  $(basename $(wildcard src/machine/language/*.cc)) \
  $(addprefix src/term/,builder evaluate operations problem simplify term)
lock := $(addprefix src/recipe/,format line parse passes profile speed) targets/settings
iloc := $(addprefix src/simulate/,library program)
objects = $(patsubst %,$(OUT)/objects/%.o,$(support) $1)

$(OUT)/description: $(call objects,$(machine))
$(OUT)/iloc: $(call objects,$(machine) $(iloc))
$(OUT)/lock: $(call objects,$(lock))

$(OUT)/description $(OUT)/iloc $(OUT)/lock: $(OUT)/%: $(OUT)/objects/tests/fuzz/%.o
	$(CXX) $(SANITIZE) -fsanitize=fuzzer -fuse-ld=lld -Wl,--gc-sections $^ -o $@

# The sources count on the headers that CMakeLists.txt precompiles.
usual_headers := algorithm cstring filesystem format functional map regex set thread
$(OUT)/usual.pch: tests/fuzz/Makefile
	printf '#include <%s>\n' $(usual_headers) >$(@:.pch=.h)
	$(CXX) $(CXXFLAGS) -fpch-instantiate-templates -x c++-header $(@:.pch=.h) -o $@

$(OUT)/objects/%.o: %.cc $(OUT)/usual.pch
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -include-pch $(OUT)/usual.pch -c $< -o $@

-include $(shell find $(OUT) -name '*.d')
