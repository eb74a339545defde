// Word counts, a search tree, a JSON round trip, particles and a sieve.
var seed = 1;
function draw(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function countWords() {
  var counts = Object.create(null);
  text.toLowerCase().match(/[a-z]+/g).forEach(function (word) {
    counts[word] = (counts[word] || 0) + 1;
  });
  var ranked = Object.keys(counts).sort(function (a, b) {
    return counts[b] - counts[a] || (a < b ? -1 : a > b ? 1 : 0);
  });
  return ranked.length + " " + ranked.slice(0, 12).join();
}

function Tree(key) {
  this.key = key;
  this.left = this.right = null;
}
Tree.prototype.insert = function (key) {
  var side = key < this.key ? "left" : "right";
  if (this[side]) this[side].insert(key);
  else this[side] = new Tree(key);
};
Tree.prototype.each = function (visit) {
  if (this.left) this.left.each(visit);
  visit(this.key);
  if (this.right) this.right.each(visit);
};

function growTree(size) {
  var root = new Tree(50000);
  var sum = 0;
  for (var i = 0; i < size; i++) root.insert(draw(100000));
  root.each(function (key) {
    sum = (sum * 31 + key) | 0;
  });
  return sum;
}

function exchangeRecords(size) {
  var records = [];
  for (var i = 0; i < size; i++) {
    records.push({ id: i, name: "user" + draw(9999), score: draw(800) / 8, tags: ["a", i % 7] });
  }
  var encoded = JSON.stringify(records);
  var names = JSON.parse(encoded)
    .filter(function (record) {
      return record.score > 40;
    })
    .map(function (record) {
      return record.name.replace(/\d/g, "#").toUpperCase();
    });
  return encoded.length + " " + names.join("").length;
}

function moveParticles(size, steps) {
  var particles = [];
  for (var i = 0; i < size; i++) particles.push({ x: draw(99), y: draw(99), dx: 0, dy: 0 });
  for (var step = 0; step < steps; step++) {
    particles.forEach(function (a) {
      for (var j = 0; j < size; j++) {
        var x = particles[j].x - a.x;
        var y = particles[j].y - a.y;
        var distance = Math.sqrt(x * x + y * y + 1);
        a.dx += x / (distance * distance * distance);
        a.dy += y / (distance * distance * distance);
      }
      a.x += a.dx;
      a.y += a.dy;
    });
  }
  return particles[0].x.toFixed(6);
}

function countPrimes(limit) {
  var crossed = new Uint8Array(limit);
  var count = 0;
  for (var n = 2; n < limit; n++) {
    if (crossed[n]) continue;
    count++;
    for (var multiple = n * n; multiple < limit; multiple += n) crossed[multiple] = 1;
  }
  return count;
}

print(countWords());
print(growTree(10000));
print(exchangeRecords(4000));
print(moveParticles(40, 50));
print(countPrimes(200000));
