-- A shop: customers, products, orders and their items. Names come from the table `word`.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, region INTEGER, credit REAL);
CREATE TABLE product(id INTEGER PRIMARY KEY, name TEXT UNIQUE, kind INTEGER, cents INTEGER);
CREATE TABLE purchase(id INTEGER PRIMARY KEY, customer INTEGER, day TEXT, state TEXT);
CREATE TABLE item(purchase INTEGER, product INTEGER, quantity INTEGER CHECK (quantity > 0));

BEGIN;
INSERT INTO customer
  SELECT a.id, a.text || ' ' || b.text, a.line % 25, a.id * 7919 % 10000 / 4.0
  FROM word a JOIN word b ON b.id = a.id + 5000 WHERE a.id <= 4000;
INSERT OR IGNORE INTO product(name, kind, cents)
  SELECT text, length(text), 99 + id * 7907 % 20000 FROM word WHERE length(text) > 3;
WITH RECURSIVE draw(n, x) AS (
  SELECT 1, 17 UNION ALL SELECT n + 1, x * 48271 % 2147483647 FROM draw WHERE n < 15000)
INSERT INTO purchase
  SELECT n, 1 + x % 4000, date('2020-01-01', '+' || (x / 7 % 1000) || ' days'),
         CASE x / 11 % 10 WHEN 0 THEN 'returned' WHEN 1 THEN 'open' ELSE 'shipped' END
  FROM draw;
WITH RECURSIVE draw(n, x) AS (
  SELECT 1, 4242 UNION ALL SELECT n + 1, x * 48271 % 2147483647 FROM draw WHERE n < 50000)
INSERT INTO item SELECT 1 + x % 15000, 1 + x / 13 % 60 * (x / 1009 % 60), 1 + x / 17 % 9 FROM draw;
COMMIT;

CREATE INDEX item_by_purchase ON item(purchase);
CREATE INDEX item_by_product ON item(product, quantity);
CREATE INDEX purchase_by_customer ON purchase(customer, day);

SELECT c.region, substr(o.day, 1, 7) AS month, count(*), sum(i.quantity * p.cents)
  FROM item i JOIN purchase o ON o.id = i.purchase JOIN customer c ON c.id = o.customer
  JOIN product p ON p.id = i.product
  WHERE o.state = 'shipped' GROUP BY c.region, month ORDER BY 4 DESC, 1, 2;
SELECT p.name, sum(i.quantity) AS sold, round(avg(i.quantity), 2)
  FROM product p JOIN item i ON i.product = p.id GROUP BY p.id HAVING sold > 20
  ORDER BY sold DESC, p.name;
SELECT c.name, (SELECT max(day) FROM purchase WHERE customer = c.id) FROM customer c
  WHERE NOT EXISTS (SELECT 1 FROM purchase WHERE customer = c.id AND state = 'returned')
  ORDER BY c.name, c.id;
SELECT id, row_number() OVER (PARTITION BY customer ORDER BY day, id) FROM purchase ORDER BY id;
SELECT text, count(*) FROM word WHERE text LIKE '%e%' GROUP BY text ORDER BY 2 DESC, 1 LIMIT 500;

BEGIN;
UPDATE item SET quantity = quantity + 1 WHERE product % 7 = 0;
UPDATE customer SET credit = credit * 1.25, name = upper(name) WHERE region < 10;
DELETE FROM item WHERE purchase IN (SELECT id FROM purchase WHERE state = 'returned');
COMMIT;
SELECT p.kind, count(DISTINCT i.purchase), max(p.cents)
  FROM product p LEFT JOIN item i ON i.product = p.id GROUP BY p.kind ORDER BY p.kind;
SELECT region, total(credit), min(name) FROM customer GROUP BY region ORDER BY region;
