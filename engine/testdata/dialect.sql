CREATE TABLE artist (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, country TEXT, born DATE);
INSERT INTO artist VALUES (1, 'Nina', 'us', '1933-02-21'), (2, 'abba', 'se', '1972-01-01 10:00'), (3, 'ABBA', 'se', NULL),
  (4, 'Björk', 'is', '1965-11-21'), (5, NULL, 'us', '');
CREATE TABLE track (artist INT, title TEXT, price NUMERIC, seconds REAL, code TEXT, plays INT, meta TEXT);
INSERT INTO track VALUES (2, 'Love Me', 1, 200, '10', 7, '{"n":9,"s":"a"}'), (1, 'sinnerman', 0.99, 600.5, '9', 7, '{"n":47}'),
  (2, 'SOS', 3, NULL, '07', 2, '{"s":"b"}'), (4, 'Lovely', 2.5, 200, 'x', NULL, NULL), (1, 'Be', 5, 90, '2', 7, '{"n":2}');
CREATE INDEX track_plays ON track (plays);
CREATE INDEX track_artist ON track (artist, title);
CREATE TABLE tag (word TEXT, weight INT, PRIMARY KEY (word DESC)) WITHOUT ROWID;
INSERT INTO tag VALUES ('abba', 1), ('nina', 1), ('NINA', 2);
CREATE TABLE dirty (n INTEGER NOT NULL);
INSERT INTO dirty VALUES (1), ('n/a');
CREATE VIEW known AS SELECT id, name FROM artist WHERE name NOT NULL;

-- Grammar
SELECT 1 + 2 || 3, 2 = 2 < 3, - 2 || 3, 1 << 2 + 1, NOT 0 = 2, 5 ISNULL + 1, 1 IS 1 + 0, 1 BETWEEN 0 AND 2 = 1 FROM tag
SELECT 0x10, 1e2, .5, -9223372036854775808, 9223372036854775808, x'41', 1_000 FROM tag LIMIT 1
SELECT id AS user, id end, id 'left', [id], `id` offset, "no such name" FROM artist NOT INDEXED WHERE id == 1
SELECT id FROM artist UNION SELECT 9 INTERSECT SELECT artist FROM track
SELECT a.id, w.word FROM artist a JOIN track t ON w.word = a.name, tag w ON t.artist = a.id ORDER BY 1, 2
SELECT count(*) FROM artist JOIN tag
SELECT * FROM (SELECT title, artist AS id FROM track) JOIN artist USING (id) ORDER BY title
SELECT * FROM (SELECT a.id, b.id, a.id + 1 FROM artist a, artist b) ORDER BY 1, 2 LIMIT 2, 3
SELECT id FROM artist WHERE id IN () OR id IN ((SELECT artist FROM track)) ORDER BY +1 LIMIT -7 OFFSET -1
WITH n(i) AS (VALUES (1) UNION ALL SELECT i * 2 FROM n WHERE i < 4) SELECT id FROM artist WHERE id IN n ORDER BY 1

-- Names
SELECT id * 2 AS twice, "twice", count(  * ) FROM artist WHERE twice > 4 GROUP BY twice
SELECT rowid, oid, _rowid_, title FROM track WHERE rowid > 3
SELECT (id), +id, name COLLATE BINARY FROM main.artist LIMIT 2
SELECT rowid FROM artist ORDER BY 1 DESC
SELECT id, (SELECT 2 AS id WHERE id = 2) FROM artist

-- Affinity
SELECT code = 10, code < 5, code = 7, +code = 10, code IN (9, 2), 9 IN (code, 0), code = plays FROM track
SELECT plays = '7', plays < 'a', plays + 0 = '7', price > '2', plays > 2.5, CAST(code AS INT) = '7' FROM track
SELECT born > '1950', born > '1950-01', born >= substr(born, 1, 4), born LIKE '19%', born FROM artist
SELECT title FROM track WHERE code IN (SELECT id FROM artist)

-- Numbers
SELECT price / 2, price || '', typeof(price), seconds / 2, seconds || '', plays / 2, plays % 0, 5.5 % 2 FROM track
SELECT code + 1, code / 2, (code * 1) || '', coalesce(seconds, 7) / 2, max(price, 2) / 2, abs(-price) / 2 FROM track
SELECT artist, sum(price) / 2, sum(plays) / 2, avg(code), total(plays), sum(plays > 2) FROM track GROUP BY 1
SELECT CAST(2.7 AS INTEGER), CAST('12abc' AS INT), CAST(title AS CHAR(1)), CAST('3.0' AS NUMERIC) / 2 FROM track
SELECT title FROM track WHERE code AND seconds
WITH t AS MATERIALIZED (SELECT a.seconds / 7 + b.plays AS x FROM track a, track b, track c) SELECT x, (SELECT sum(x) + total(x) + avg(x) FROM t u WHERE u.x < t.x) FROM t ORDER BY 1

-- Collations
SELECT id FROM artist WHERE name = 'aBBa' OR name IN ('NINA', 'x') OR name = 'BJÖRK'
SELECT a.id, w.word, w.word = a.name FROM artist a JOIN tag w ON a.name = w.word ORDER BY 1, 2
SELECT name, count(*) FROM artist GROUP BY name
SELECT count(DISTINCT name), count(DISTINCT name COLLATE BINARY), min(name), max(name), max(name || '') FROM artist
SELECT DISTINCT name FROM artist
SELECT name, rank() OVER (ORDER BY name), count(*) OVER (PARTITION BY name) FROM artist
SELECT title FROM track ORDER BY 1 COLLATE NOCASE DESC
SELECT lower(name) FROM (SELECT name FROM artist INTERSECT SELECT upper(word) FROM tag)
SELECT id FROM known WHERE name BETWEEN 'A' AND 'b' ORDER BY id
SELECT title FROM track WHERE title LIKE '%love%' AND title || ' ' = title COLLATE RTRIM

-- The order of rows
SELECT seconds, title FROM track ORDER BY seconds
SELECT plays, title FROM track ORDER BY plays DESC LIMIT 2
SELECT title FROM track LIMIT 2
SELECT word FROM tag ORDER BY weight
SELECT country FROM artist GROUP BY country ORDER BY count(*) DESC LIMIT 1
SELECT artist FROM track GROUP BY artist ORDER BY count(*) DESC LIMIT 1
SELECT group_concat(code), group_concat(seconds, ';') FROM track
SELECT a.country, group_concat(t.title) FROM track t JOIN artist a ON a.id = t.artist GROUP BY 1
SELECT a.id, group_concat(t.title) FROM artist a LEFT JOIN track t ON a.id = t.artist GROUP BY 1
SELECT group_concat(title) FROM (SELECT title FROM track ORDER BY price DESC)
SELECT DISTINCT country FROM artist ORDER BY born DESC
SELECT title, max(seconds) FROM track
SELECT title, max(plays) FROM track
SELECT rank() OVER (ORDER BY seconds), ntile(2) OVER (), lag(price, 1, 0) OVER (ORDER BY title) / 2 FROM track
SELECT 1 FROM track, main.tag LIMIT 2
SELECT artist, code, min(price) FROM track GROUP BY artist
SELECT country, name, born FROM artist GROUP BY country
SELECT id, (SELECT title FROM track WHERE artist = a.id ORDER BY price DESC) FROM artist a

-- JSON
SELECT title FROM track WHERE meta ->> 'n' > 5 OR meta ->> 's' = 'b'
SELECT sum(json_extract(meta, '$.n')), count(meta ->> 'n'), max(meta ->> 's') FROM track

-- Handed over
WITH a AS (SELECT * FROM tag), tag AS (SELECT 5) SELECT * FROM a, dirty
SELECT id AS k FROM artist LEFT JOIN track ON artist = "k"
SELECT coalesce(plays, 'none') FROM track
SELECT count(*) FROM dirty WHERE n = 'n/a'
SELECT count(*) FROM dirty WHERE typeof(n) = 'text'
SELECT plays * 9223372036854775807 FROM track
SELECT coalesce(seconds, 9007199254740993) FROM track
SELECT (SELECT title FROM track WHERE code <> '')
SELECT title, word FROM track, tag LIMIT 3
SELECT group_concat(DISTINCT country) FROM artist
SELECT title, min(price), max(seconds) FROM track
SELECT total / 2 FROM (SELECT sum(price) AS total FROM track GROUP BY artist)
