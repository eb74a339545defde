// A Markov chain, a calculator, shortest paths, templates, edit distances and a fractal.
var state = 2463534242;
function random(limit) {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) % limit;
}

function digest(string) {
  var hash = 5381;
  for (var i = 0; i < string.length; i++) hash = ((hash << 5) + hash + string.charCodeAt(i)) | 0;
  return hash;
}

function babble(words, length) {
  var followers = {};
  for (var i = 1; i < words.length; i++) {
    var key = "$" + words[i - 1];
    (followers[key] || (followers[key] = [])).push(words[i]);
  }
  var said = [words[0]];
  while (said.length < length) {
    var choices = followers["$" + said[said.length - 1]] || words;
    said.push(choices[random(choices.length)]);
  }
  return digest(said.join(" "));
}

function formula(depth) {
  if (!depth) return random(3) ? String(1 + random(99)) : "x";
  return "(" + formula(depth - 1) + " " + "+-*".charAt(random(3)) + " " + formula(depth - 1) + ")";
}

function compile(tokens) {
  var token = tokens.pop();
  if (token === "x") return function (x) { return x; };
  if (token !== "(") {
    var value = parseInt(token, 10);
    return function () { return value; };
  }
  var left = compile(tokens);
  var operator = tokens.pop();
  var right = compile(tokens);
  tokens.pop();
  switch (operator) {
    case "+": return function (x) { return left(x) + right(x); };
    case "-": return function (x) { return left(x) - right(x); };
    default: return function (x) { return (left(x) * right(x)) % 10007; };
  }
}

function calculate(count) {
  var total = 0;
  while (count--) {
    var evaluate = compile(formula(5).match(/\d+|\S/g).reverse());
    for (var x = 0; x < 20; x++) total += evaluate(x);
  }
  return total;
}

function Heap() {
  this.entries = [];
}
Heap.prototype.add = function (entry) {
  var at = this.entries.length;
  for (; at && this.entries[(at - 1) >> 1].cost > entry.cost; at = (at - 1) >> 1) {
    this.entries[at] = this.entries[(at - 1) >> 1];
  }
  this.entries[at] = entry;
};
Heap.prototype.take = function () {
  var entries = this.entries;
  var first = entries[0];
  var last = entries.pop();
  var at = 0;
  for (var child = 1; child < entries.length; child = 2 * at + 1) {
    if (child + 1 < entries.length && entries[child + 1].cost < entries[child].cost) child++;
    if (entries[child].cost >= last.cost) break;
    entries[at] = entries[child];
    at = child;
  }
  if (entries.length) entries[at] = last;
  return first;
};

function route(size) {
  var towns = [];
  for (var i = 0; i < size; i++) towns.push({ roads: [], cost: Infinity });
  for (i = 0; i < 4 * size; i++) {
    towns[i % size].roads.push({ to: towns[random(size)], length: 1 + random(50) });
  }
  var heap = new Heap();
  var total = 0;
  heap.add({ town: towns[0], cost: 0 });
  while (heap.entries.length) {
    var entry = heap.take();
    if (entry.cost >= entry.town.cost) continue;
    total += entry.town.cost = entry.cost;
    entry.town.roads.forEach(function (road) {
      heap.add({ town: road.to, cost: entry.cost + road.length });
    });
  }
  return total;
}

function render(lines) {
  var rows = lines.map(function (line, number) {
    return { number: number, body: line.trim(), share: line.length / 64 };
  });
  rows = JSON.parse(JSON.stringify(rows, null, 1));
  rows.sort(function (a, b) {
    return a.body.localeCompare(b.body) || a.number - b.number;
  });
  return rows.reduce(function (sum, row) {
    var html = "<li id={number} value={share}>{body}</li>".replace(/\{(\w+)\}/g, function (_, key) {
      return encodeURIComponent(row[key]);
    });
    return sum + html.length * row.number;
  }, 0);
}

function editDistance(a, b) {
  var row = [];
  for (var j = 0; j <= b.length; j++) row[j] = j;
  for (var i = 1; i <= a.length; i++) {
    var diagonal = row[0]++;
    for (j = 1; j <= b.length; j++) {
      var replaced = diagonal + (a[i - 1] === b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = Math.min(replaced, row[j] + 1, row[j - 1] + 1);
    }
  }
  return row[b.length];
}

function compareLines(lines, count) {
  var total = 0;
  for (var i = 0; i < count; i++) total += editDistance(lines[i], lines[i + 1]);
  return total;
}

function mandelbrot(side) {
  var total = 0;
  for (var pixel = 0; pixel < side * side; pixel++) {
    var real = ((pixel % side) * 3) / side - 2;
    var imaginary = (Math.floor(pixel / side) * 3) / side - 1.5;
    for (var x = 0, y = 0, steps = 0; steps < 60 && x * x + y * y < 4; steps++) {
      var next = x * x - y * y + real;
      y = 2 * x * y + imaginary;
      x = next;
    }
    total += steps;
  }
  return total;
}

var lines = text.split("\n");
print(babble(text.split(/\s+/), 20000));
print(calculate(300));
print(route(4000));
print(render(lines));
print(compareLines(lines, 150));
print(mandelbrot(160));
