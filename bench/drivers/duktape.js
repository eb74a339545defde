function attempt(action) {
  try {
    print(Duktape.enc('jx', action()));
  } catch (error) {
    print(error.name + ': ' + error.message);
  }
}

// Calls every method of `owner` on fresh receivers, with arguments that suit it or not.
function callAll(owner, receiver) {
  var lists = [[], [1], [2, 5], [-3, 2, 7], [0.625], ['b'], ['2001-02-03T04:05:06.789+01:00'],
    ['%C3%A9 é&'], [/(a)(b)?/g, '[$2$1$&]'], [[3, 1, 2]], [{a: 1}, 'a', {value: 2}],
    // A total order, because sorting picks its pivots at random.
    [function (a, b) { return String(a).localeCompare(b); }]];
  Object.getOwnPropertyNames(owner).forEach(function (name) {
    var method = Object.getOwnPropertyDescriptor(owner, name).value;
    if (typeof method !== 'function' || /^(random|now|constructor)$/.test(name)) return;
    lists.forEach(function (list) {
      var self = receiver ? receiver() : owner;
      attempt(function () { return [name, method.apply(self, list), receiver && self]; });
    });
  });
}

function bytes() { return new Uint8Array([1, 200, 3, 4, 50, 6, 7, 8, 9, 10, 11, 12]); }

callAll(Array.prototype, function () { return [5, 'b', , 1.5, [2], null, 1]; });
callAll(String.prototype, function () { return ' abc Straße ab ΑΣ '; });
callAll(Number.prototype, function () { return 12345.678e-3; });
callAll(Date.prototype, function () { return new Date(2004, 1, 29, 23, 59, 58, 7); });
callAll(RegExp.prototype, function () { return /^(\d+)-(?:0|b)*|[^a-z]\b/gim; });
callAll(Object.prototype, function () { return {b: 1}; });
callAll(Function.prototype, function () { return function (a) { return [this, a]; }; });
callAll(Object.getPrototypeOf(Uint8Array.prototype), bytes);
callAll(DataView.prototype, function () { return new DataView(bytes().buffer); });
callAll(Buffer.prototype, function () { return new Buffer('some bytes in a buffer'); });
callAll({a: parseInt, b: parseFloat, c: encodeURIComponent, d: decodeURI, e: escape, f: unescape});
[Math, JSON, String, Date, Buffer, Array, Reflect, Object].forEach(function (o) { callAll(o); });

var values = [0, -1, 2.5, 1e21, 5e-324, NaN, '7', 'x', '', true, null, undefined, [], {}];
'+ - * / % ** << >> >>> & | ^ < <= > >= == === != && || in instanceof'.split(' ').forEach(
  function (operator) {
    var apply = new Function('a', 'b', 'return a ' + operator + ' b');
    values.forEach(function (a) {
      values.forEach(function (b) { attempt(function () { return apply(a, b); }); });
    });
  });

[
  'var s = 0; a: for (var i = 0; i < 9; i++) { do { if (i & 1) continue a; s += i } while (0) } s',
  'var r = []; for (var k in {b: 1, 2: 1, a: 1}) switch (k) { case "a": break; default: r.push(k) } r',
  '(function () { try { throw 1 } catch (e) { return e } finally { print("finally") } })()',
  'with ({x: 3}) { x++; --x; x <<= 2; [typeof x, void 0, ~x, !x, -x, delete x] }',
  '(function f(n) { "use strict"; return n < 2 ? n : f(n - 1) + f(n - 2) })(18)',
  '(function (a) { arguments[0] = 2; return [a, arguments.length] })(1, 2)',
  'var o = {get x() { return this.y }, set x(v) { this.y = v * 2 }}; o.x = 4; o.x',
  'var p = new Proxy({a: 1}, {get: function (t, k) { return k }}); [p.q, "a" in p, Object.keys(p)]',
  'var T = Duktape.Thread, t = new T(function (v) { for (;;) v = T.yield(v * 2) });' +
    '(function () { return [T.resume(t, 1), T.resume(t, 5)] })()',
  'CBOR.decode(CBOR.encode({a: [1, -70000, 0.5, 1e100, "é", null, true, bytes()]}))',
  '[Duktape.dec("base64", Duktape.enc("base64", "hello")), Duktape.dec("hex", "00ff")]',
  'Duktape.dec("jx", "{a:|00ff|,b:[undefined,NaN,-Infinity]}")',
  'JSON.stringify(JSON.parse(\'{"a":[1e3,"\\\\u00e9\\\\n",{}],"b":false}\', function (k, v) {' +
    'return v }), null, 2)',
  'new TextDecoder().decode(new TextEncoder().encode("a€\\ud83d\\ude00"))',
  'var f = new Float32Array(new Int16Array([1, -2])); f[1] = 0.1; [f[1], new Uint8ClampedArray(f)]',
  '/(a+?)\\1(?=b)(?!c)[\\w\\s]{1,3}$/.exec("xaaaab c")',
  '[Symbol.for("s").toString(), typeof Symbol(), 0x1f, 0o17, 0b11, "\\x41\\u{1F600}"]',
  'var g = {}; Duktape.fin(g, function () { print("gone") }); g.g = g; g = null; Duktape.gc()',
  'var m = {}; for (var i = 0; i < 9000; i++) m["k" + i % 700] = [i]; Object.keys(m).length',
  '(function r() { r(); return 1 })()', 'var = 1', '"open', '/(/', 'null.x', 'missing', 'new 1',
].forEach(function (source) { attempt(function () { return (0, eval)(source); }); });
