"""Ten programs that Hone was never developed against. The list was fixed before any was measured.

Macros are those of each package's own build, without optional libraries and assembly.
"""

from program_builds import Program

# These were written before C23, which gcc now assumes.
C = "-std=gnu17"
CXX = "-std=gnu++17"
LARGE_FILES = "-D_FILE_OFFSET_BITS=64"


def round_trips(*settings: str) -> str:
    """The compressed bytes are printed as a checksum, so they too must match clang's build."""
    return f"""
find "$SOURCE" -type f -size -300k -print0 | sort -z | xargs -0 cat > everything
head -c 1500000 everything > input
for setting in {" ".join(f"'{each}'" for each in settings)}; do
  ./program $setting -c input > packed
  cksum < packed
  ./program -d -c < packed | cmp - input
done
head -c 5000 packed | ./program -d -c > partial 2> complaint || echo "refused with $?"
./program --help 2>&1
"""


ED = """
cp program ed
sh testsuite/check.sh testsuite 1.19
printf '%s\\n' 'g/static/s//local/gp' '1,40m$' u '/^int/;+5n' 'v/[a-z]/d' ',l' Q | ./ed main_loop.c
"""

TREE = """
program=$PWD/program
cd "$SOURCE/.."
for options in -a -adf '-pugsD --du' '-h --si -F -Q' -J '-X -s' '-H . -C' '-C -v -r' \\
    '--dirsfirst --sort=size' '-P *.c --prune' '-I *.h -L 2' '--gitignore --info --inodes'; do
  (set -f; "$program" $options source /usr/include/linux)
done
"""

BZIP2 = """
for level in 1 2 3; do
  ./program -$level < sample$level.ref | cmp - sample$level.bz2
  ./program -ds < sample$level.bz2 | cmp - sample$level.ref
done
"""

EXPAT_CONFIGURE = """
CC=clang-22 cmake -S expat -B configured -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
  -DEXPAT_BUILD_{DOCS,EXAMPLES,TESTS}=OFF
# Debian's patches expect the values that autoconf gives.
sed -i 's/^#define XML_[A-Z]*$/& 1/' configured/expat_config.h
# It is 80 MB, and each build has a copy of this folder.
rm -r testdata
"""
XMLWF_UNITS = ("xmlwf", "xmlfile", "codepage", "unixfilemap")
XMLWF = """
mkdir out
printf '<!DOCTYPE a [<!ENTITY e "&#233;"><!ATTLIST a b CDATA "c">]><a>&e;<![CDATA[<]]></a>' > a.xml
iconv -t UTF-16 a.xml > wide.xml
for options in '' -n -m -c -N -r; do
  ./program $options -d out a.xml wide.xml "$SOURCE/testdata/largefiles/nes96.xml"
  cksum out/*
done
./program -p -d out a.xml
./program -n -d out "$SOURCE"/testdata/largefiles/wordnet*
cksum out/*
for length in $(seq 80); do head -c $length a.xml | ./program || echo "refused with $?"; done
"""

LUA = r"""
./program - doc/manual.html <<'END'
local text = assert(io.open(arg[1])):read("a")
local counts, words = {}, {}
for word in text:gsub("%b<>", " "):lower():gmatch("%a+") do
  counts[word] = (counts[word] or 0) + 1
end
for word in pairs(counts) do words[#words + 1] = word end
table.sort(words, function(a, b)
  return counts[a] > counts[b] or counts[a] == counts[b] and a < b
end)
for rank = 1, 300 do print(("%4d %q %8.4f"):format(rank, words[rank], math.log(rank))) end

-- The manual's own examples, of which many are not Lua, exercise the compiler and its errors.
for code in text:gmatch("<pre>(.-)</pre>") do
  local chunk, complaint = load(code, "=example")
  print(chunk and #string.dump(load(string.dump(chunk)), true) or complaint)
end

local values = {0, 1, -7, 2.5, 1e308, math.mininteger, math.maxinteger, "10", "0x1p4", "x", true}
for operator in ("+ - * / // % ^ & | ~ << >> .. < <= == and or"):gmatch("%S+") do
  local apply = load("local a, b = ... return a " .. operator .. " b")
  for _, a in ipairs(values) do
    for _, b in ipairs(values) do
      local ok, value = pcall(apply, a, b)
      print(ok, value ~= value and "nan" or value)
    end
  end
end

local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function walk(node) coroutine.yield(#node) for _, each in ipairs(node) do walk(each) end end
for _, mode in ipairs({"generational", "incremental"}) do
  collectgarbage(mode)
  local total = 0
  for size in coroutine.wrap(function() walk(tree(15)) end) do total = total + size end
  print(mode, total)
end

do
  local object <close> = setmetatable({}, {
    __index = function(_, key) return key:reverse() end,
    __call = function(_, ...) return select("#", ...) end,
    __close = function() print("closed") end,
  })
  print(object.word, object(table.unpack(words, 1, 99)))
end
math.randomseed(1)
print(math.random(1000), string.unpack("<i3dz", string.pack("<i3dz", -5, math.pi, "end")))
print(utf8.char(233, 0x4e2d), utf8.len(text), os.date("!%c", 86400), debug.traceback("here"))
END
"""

MUJS = r"""
cat - "$BENCH/workloads/tune.js" > script.js <<'END'
var text = read("docs/reference.html"), Uint8Array = Array;

function attempt(action) {
  try { print(repr(action())); } catch (error) { print(error.name, error.message); }
}

var values = [0, -1, 2.5, 1e21, NaN, "7", "b", "", true, null, undefined, [3, 1], {a: 1}, /(a)b?/g];
"+ - * / % << >> >>> & | ^ < <= == === && || in instanceof".split(" ").forEach(function (operator) {
  var apply = new Function("a", "b", "return a " + operator + " b");
  values.forEach(function (a) {
    values.forEach(function (b) { attempt(function () { return apply(a, b); }); });
  });
});

["[5, 'b', 1.5, [2]]", "' abc ab '", "12.345", "new Date(2004, 1, 29)", "/^(\\d+)|[^a-z]\\b/gim",
 "Math", "JSON", "Object"].forEach(function (source) {
  var sample = eval(source);
  var owner = /^[A-Z]/.test(source) ? sample : Object.getPrototypeOf(Object(sample));
  Object.getOwnPropertyNames(owner).forEach(function (name) {
    if (typeof owner[name] !== "function" || /random|constructor/.test(name)) return;
    ["1", "2, 5", "'b'", "/(a)b?/g, '[$1$&]'", "{a: [1]}, 'a', {}"].forEach(function (list) {
      attempt(function () { return eval("(" + source + ")." + name + "(" + list + ")"); });
    });
  });
});
END
./program script.js
"""

NINJA = """
python3 - <<'END'
with open("build.ninja", "w") as file:
    print("rule join\\n  command = cat $in | cksum > $out; echo $out: COPYING > $out.d", file=file)
    print("  depfile = $out.d\\n  deps = gcc\\n  description = JOIN $out", file=file)
    print("build out/0: join README.md", file=file)
    for n in range(1, 200):
        print(f"build out/{n}: join out/{n // 2} out/{n // 3} || out/{n - 1}", file=file)
END
./program -j1
./program
cat out/* | cksum
echo more >> COPYING
./program -j1 -v
for tool in 'targets all' commands 'query out/7' rules missingdeps recompact 'inputs out/99'; do
  ./program -t $tool
done
./program -t compdb | grep -v directory
./program -t clean
./program out/2OO 2>&1 || echo "refused with $?"
"""

PROGRAMS = {
    "ed": Program("ed", ["*.c"], ED, options=[C, r"-DPROGVERSION=\"1.19\""]),
    "tree": Program("tree", ["*.c"], TREE, options=["-std=c11 -D_LARGEFILE64_SOURCE", LARGE_FILES]),
    "bzip2": Program(
        "bzip2",
        ["*.c"],
        BZIP2 + round_trips("-1", "-9"),
        excluded=["bzip2recover.c", "dlltest.c", "mk251.c", "spewG.c", "unzcrash.c"],
        options=[C, LARGE_FILES],
    ),
    "tinyxml2": Program(
        "tinyxml2",
        ["tinyxml2.cpp", "xmltest.cpp"],
        "./program | grep -av milli-seconds; cksum resources/out/*",
        options=[CXX, LARGE_FILES],
    ),
    "lz4": Program(
        "lz4",
        ["lib/*.c", "programs/*.c"],
        round_trips("-1", "--fast=5", "-l", "-9 -BD -B4", "-12 -BX --content-size"),
        options=[C, "-Ilib -DXXH_NAMESPACE=LZ4_"],
    ),
    "expat": Program(
        "expat",
        ["expat/lib/*.c", *(f"expat/xmlwf/{name}.c" for name in XMLWF_UNITS)],
        XMLWF,
        excluded=["expat/lib/xmltok_*.c"],
        options=[C, "-Iconfigured -Iexpat/lib"],
        configure=EXPAT_CONFIGURE,
    ),
    "lua": Program(
        "lua5.4",
        ["src/*.c"],
        LUA,
        excluded=["src/luac.c"],
        options=[C, "-DLUA_COMPAT_5_3 -DLUA_USE_LINUX"],
        configure="""echo '#define DEB_HOST_MULTIARCH "any"' > src/lua5.4-deb-multiarch.h""",
    ),
    "mujs": Program(
        "mujs",
        ["*.c"],
        MUJS,
        excluded=["one.c", "pp.c"],
        options=["-std=c99"],
    ),
    "ninja": Program(
        "ninja-build",
        ["src/*.cc"],
        NINJA,
        excluded=[f"src/{name}.cc" for name in ("*test", "*bench", "*-win32", "*.in", "browse")],
        options=[CXX, "-DNDEBUG -DUSE_PPOLL"],
    ),
    "zstd": Program(
        "libzstd",
        ["lib/*/*.c", "programs/*.c"],
        round_trips("--fast=3", "-1", "-3 -T2", "-5", "-7 --long", "-10", "-13", "-19")
        + "./program -q --train -B2048 --maxdict=9000 input -o words; cksum words\n"
        + "./program -D words -c README.md | ./program -D words -d | cmp - README.md",
        excluded=["lib/deprecated/*.c", "lib/legacy/zstd_v0[1-4].c"],
        options=[
            C,
            "-DXXH_NAMESPACE=ZSTD_ -DZSTD_MULTITHREAD -DZSTD_LEGACY_SUPPORT=5",
            "-DZSTD_DISABLE_ASM -DBACKTRACE_ENABLE=0",
        ],
    ),
}
