"""`hone report --html`, in a headless Chromium, and `hone report --check`."""

import html
import json
import os
import re
import shlex
from typing import Any

from project import COMPILE, SOURCES, ProjectTest

_NAME = "<img src=x onerror=alert(1)>é.cc"
_CODE = """\
template <class T> struct Box {
  __attribute__((noinline)) static int sum(const T* items, int count) {
    int table[8] = {}, total = 0;
    for (int at = 0; at < count; ++at) table[items[at] & 7] += at;
    for (int at = 0; at < 8; ++at) total += table[at] * table[7 - at];
    return total;
  }
};
int both(char* a, long* b, int n) { return Box<char>::sum(a, n) + Box<long>::sum(b, n); }
"""
_CHECKED = """\
_Noreturn void fail(void);
int total(const int* items, unsigned low, unsigned high) {
  int sum = 0;
  for (unsigned end = high; low < end;) {
    unsigned middle = low + (end - low) / 2;
    if (middle >= high) fail();
    sum += items[middle];
    if (sum & 1) low = middle + 1; else end = middle;
  }
  return sum;
}
"""


class PageTest(ProjectTest):
    def in_browser(self, script: str) -> Any:
        """What a function's body returns, once the page has been drawn."""
        self.shell("hone report --html page.html")
        page = self.read("page.html")
        self.assertNotRegex(page, r"<(link|img|script src)|@import|url\(")
        helpers = "const all = query => [...document.querySelectorAll(query)];"
        probe = f"document.body.textContent = JSON.stringify((() => {{ {helpers} {script} }})())"
        self.write("probe.html", f"{page}<script>{probe}</script>")
        flags = "--headless --disable-gpu --no-first-run --disable-background-networking"
        flags += (
            " --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND'"
        )
        flags += " --no-sandbox" if os.geteuid() == 0 else ""
        drawn = self.shell(f"chromium {flags} --user-data-dir=browser --dump-dom probe.html").stdout
        [text] = re.findall(r"<body>(.*)</body>", drawn, re.DOTALL)
        return json.loads(html.unescape(text))

    def test_sorting_and_details(self) -> None:
        result = self.tune_until_smaller(f"hone-cc -O2 -c {SOURCES}")
        seen = self.in_browser("""
            const column = at => all(`#functions > table > tbody > tr > td:nth-child(${at})`)
              .map(cell => cell.textContent);
            const saved = column(5);
            all("#functions th button")[0].click();
            const names = column(1);
            all("#functions td button").forEach(button => button.click());
            return {saved, names, total: all("#total")[0].textContent, plots: all("svg").length,
              code: all("pre").map(each => each.textContent),
              worth: all(".details td.number").map(each => each.textContent)};""")
        self.assertIn(f"{result['before']:,} → {result['after']:,} bytes", seen["total"])
        saved = [int(text.replace(",", "")) for text in seen["saved"]]
        self.assertEqual(saved, sorted(saved, reverse=True))
        self.assertEqual(seen["names"], sorted(seen["names"]))
        self.assertEqual((seen["plots"], len(seen["code"])), (1, 2 * len(saved)))
        at = 2 * seen["names"].index("sort")
        before, after = seen["code"][at : at + 2]
        self.assertIn("ret", before)
        self.assertNotEqual(before, after)
        self.assertGreater(max(int(text or 0) for text in seen["worth"]), 0)

    def test_names_are_demangled_and_stay_text(self) -> None:
        self.write(_NAME, _CODE)
        self.tune_until_smaller(f"hone-c++ -O2 -c {shlex.quote(_NAME)}")
        seen = self.in_browser("return [all('img').length, all('td').map(td => td.textContent)];")
        self.assertEqual(seen[0], 0)
        self.assertIn(_NAME, seen[1])
        self.assertIn("Box<long>::sum(long const*, int)", seen[1])

    def test_removed_checks_are_listed(self) -> None:
        self.write("search.c", _CHECKED)
        self.tune_until_smaller("hone-cc -O2 -g -fhone-prune -c search.c")
        seen = self.in_browser(
            "all('#files td button')[0].click(); return document.body.innerText;"
        )
        self.assertRegex(seen, r"search.c:6:\d+: removed a check")

    def test_another_machine_gets_the_recipes_and_a_hint(self) -> None:
        self.tune_until_smaller("hone-cc -O2 -c numbers.c")
        self.shell("rm -r $XDG_CACHE_HOME")
        seen = self.in_browser(
            "all('#files td button')[0].click(); return document.body.innerText;"
        )
        self.assertIn("minsize", seen)
        self.assertIn("needs a run of hone tune", seen)


class CheckTest(ProjectTest):
    def test_it_fails_once_an_entry_is_stale(self) -> None:
        self.shell("hone report --check", 2)
        self.tune()
        self.shell("hone report --check")
        self.edit("numbers.c", "28 + leap", "27 + leap")
        self.assertIn("numbers.c: stale", self.shell("hone report --check", 1).stdout)
        self.tune()
        self.shell(f"hone report --check && {COMPILE} -O2")
        self.shell("hone report --check", 1)
