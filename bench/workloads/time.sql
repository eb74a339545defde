-- A web server's log, and a concordance of the table `word`.
CREATE TABLE page(id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, section TEXT, bytes INTEGER);
CREATE TABLE visitor(id INTEGER PRIMARY KEY, address TEXT, country TEXT);
CREATE TABLE hit(at INTEGER, visitor INTEGER, page INTEGER, status INTEGER, seconds REAL);
CREATE TABLE term(text TEXT PRIMARY KEY, uses INTEGER, first_line INTEGER) WITHOUT ROWID;
CREATE INDEX hit_by_visitor ON hit(visitor, at);

BEGIN;
INSERT INTO term SELECT text, 1, line FROM word WHERE true
  ON CONFLICT (text) DO UPDATE SET uses = uses + 1;
INSERT INTO page(path, section, bytes)
  SELECT printf('/%s/%s.html', substr(text, 1, 2), text), substr(text, 1, 1), 512 + first_line * 9
  FROM term ORDER BY uses DESC, text LIMIT 5000;
WITH RECURSIVE sequence(n, seed) AS (
  VALUES (1, 99) UNION ALL SELECT n + 1, (seed * 1103515245 + 12345) & 0x7fffffff
  FROM sequence LIMIT 9000)
INSERT INTO visitor
  SELECT n, printf('%x:%x', seed >> 16, seed & 0xffff), char(65 + seed % 7, 65 + (seed >> 9) % 11)
  FROM sequence;
WITH RECURSIVE sequence(n, seed) AS (
  VALUES (1, 2024) UNION ALL SELECT n + 1, (seed * 1103515245 + 12345) & 0x7fffffff
  FROM sequence LIMIT 90000)
INSERT INTO hit
  SELECT 1700000000 + n * 23, 1 + (seed >> 8) % 9000,
         1 + (seed >> 5) % 5000 * ((seed >> 18) % 100) / 100,
         CASE WHEN (seed >> 4) % 50 = 0 THEN 500 WHEN (seed >> 7) % 9 = 0 THEN 404 ELSE 200 END,
         (seed >> 11) % 2000 / 512.0
  FROM sequence;
COMMIT;

CREATE INDEX hit_by_page ON hit(page, status);
CREATE INDEX word_by_text ON word(text, line);
ANALYZE;

SELECT v.country, p.section, count(*), sum(p.bytes), max(h.seconds)
  FROM hit h, visitor v, page p WHERE v.id = h.visitor AND p.id = h.page AND h.status < 400
  GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2;
SELECT strftime('%m-%d %H', at, 'unixepoch') AS hour, count(DISTINCT visitor), avg(seconds)
  FROM hit GROUP BY hour ORDER BY hour;
SELECT path, errors FROM page
  JOIN (SELECT page, sum(status >= 400) AS errors FROM hit GROUP BY page) ON page = id
  WHERE errors > 1 ORDER BY errors DESC, path;
SELECT visitor, count(*) FROM (
    SELECT visitor, at - lag(at) OVER (PARTITION BY visitor ORDER BY at) AS pause
    FROM hit WHERE visitor <= 4000)
  WHERE pause IS NULL OR pause > 86400 GROUP BY visitor ORDER BY visitor;
SELECT address FROM visitor WHERE id IN (
    SELECT visitor FROM hit WHERE status = 404 EXCEPT SELECT visitor FROM hit WHERE status = 500)
  ORDER BY address;
SELECT a.text, b.text, count(*) AS uses FROM word a JOIN word b ON b.id = a.id + 1
  WHERE a.line = b.line GROUP BY 1, 2 HAVING uses > 1 ORDER BY uses DESC, 1, 2;
SELECT t.text, (SELECT max(line) - min(line) FROM word w WHERE w.text = t.text) FROM term t
  WHERE t.text GLOB '*[aeiou]n*' OR t.text LIKE 's%' ORDER BY length(t.text), t.text;

BEGIN;
UPDATE hit SET status = 410 WHERE status = 404 AND page > 1000;
UPDATE page SET path = replace(path, '.html', '/'), bytes = bytes / 2 WHERE id % 3 = 0;
DELETE FROM hit WHERE at < 1700400000;
COMMIT;
SELECT v.country, count(h.at), min(h.at) FROM visitor v LEFT JOIN hit h ON h.visitor = v.id
  GROUP BY v.country ORDER BY v.country;
SELECT visitor, page, status FROM hit ORDER BY seconds DESC, at LIMIT 5000;
