#define TOML_HEADER_ONLY 0
#include <sys/wait.h>
#include <toml++/toml.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "common.h"

namespace {

constexpr std::string_view kDocument = R"(# Every kind of value.
title = "tab\t quote\" \u00e9 \U0001F600 漢字"
'literal key' = 'C:\path'
long = """
one \
  two "" three"""
raw = '''
first
second'''
integers = [0, +17, -1_000, 0xdead_BEEF, 0o755, 0b1101, 9223372036854775807]
reals = [1.5, -2e-3, 6.02_2E+23, inf, -inf, nan]
times = [1979-05-27, 07:32:00.25, 1979-05-27T07:32:00Z, 2000-02-29 00:32:00.999-07:30]
dotted.key.flag = true
point = { x = 1, y = [false, [], {}], z.w = "" }

[server.limits]
nested = [[1, 2], ["a", [3.5]]] # a comment

[[fruit]]
name = "apple"
[fruit.skin]
colour = "red"
[[fruit]]
name = "pear"
)";

void Print(const toml::table& table) {
  std::cout << table << '\n'
            << toml::json_formatter(table) << '\n'
            << toml::yaml_formatter(table) << '\n'
            << toml::toml_formatter(table, toml::format_flags::none) << '\n';
}

void Edit(const toml::table& original) {
  toml::table table = original;
  std::cout << (table == original) << table.is_homogeneous(toml::node_type::none) << '\n';
  for (const char* text : {"fruit[1].name", "point.y[0]", "server.limits.nested[1][1]", "a[", ""}) {
    toml::path path(text);
    std::cout << table.at_path(text) << table.at_path(path) << path.parent() << path.leaf() << '\n';
    path.append("more[2]").prepend("top");
    std::cout << path.subpath(1, 2) << path.truncated(1).str() << (path == path.parent()) << '\n';
  }
  toml::array& nested = *table.at_path("server.limits.nested").as_array();
  nested.flatten();
  nested.insert(nested.cbegin() + 1, 3, "again");
  nested.erase(nested.cbegin());
  nested.truncate(5);
  table.insert_or_assign("copy", nested);
  table.erase("title");
  Print(table.prune());
}

// In a process of its own, because the parser fails an assertion on some bad input.
void ParseApart(const std::string& text) {
  std::cout.flush();
  if (fork() == 0) {
    try {
      std::cout << toml::parse(text) << std::endl;
    } catch (const toml::parse_error& error) {
      std::cout << error << std::endl;
    }
    _exit(0);
  }
  int status;
  wait(&status);
  std::cout << status << '\n';
}

}  // namespace

int main() {
  std::ofstream("document.toml") << "\xef\xbb\xbf" << kDocument;
  const toml::table table = toml::parse_file("document.toml");
  Print(table);
  Edit(table);
  // One wrong character at a time reaches most of the parser's complaints.
  constexpr std::string_view kWrong = "\"'[]{}=.,#\\_-+:0 9exT\n\r\x01\xc3";
  for (int i = 0; i < 1500; i++) {
    std::string text(kDocument);
    text[i % text.size()] = kWrong[draw() % kWrong.size()];
    if (i % 7 == 0) text.resize(i % text.size());
    ParseApart(text);
  }
}
