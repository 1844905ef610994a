-- Keys inside an OR.
SELECT count(*) FROM a FULL JOIN b ON a.x = b.x OR (a.x IS NULL AND b.x IS NULL);
SELECT count(*) FROM a JOIN b ON a.x = b.x OR a.x IS NULL;
SELECT count(*) FROM a LEFT JOIN b ON a.x = coalesce(b.x, a.x);
SELECT count(*) FROM a JOIN b ON (a.x = b.x OR b.x IS NULL) AND (a.y = b.y OR b.y IS NULL);
SELECT count(*) FROM a JOIN b ON a.k = b.k AND (a.x = b.x OR a.s = b.s);
SELECT count(*) FROM a JOIN b ON CASE WHEN b.x IS NULL THEN true ELSE a.x = b.x END;
SELECT count(*) FROM a JOIN b ON (a.x = b.x) IS NOT FALSE;
-- Periods.
SELECT count(*) FROM a JOIN b ON a.id >= b.id AND (b.y IS NULL OR a.id < b.y);
SELECT count(*) FROM a JOIN b ON a.id >= b.id AND a.id < coalesce(b.y, 1000000);
SELECT count(*) FROM a JOIN b ON a.id BETWEEN b.id AND coalesce(b.y, a.id);
SELECT count(*) FROM a JOIN b ON greatest(a.id, b.id) < least(a.id + 2, b.id + 2);
SELECT count(*) FROM a JOIN b ON a.s BETWEEN b.s AND b.s || 'z';
SELECT count(*) FROM a FULL JOIN b ON a.k = b.k AND b.x BETWEEN a.x AND a.y;
-- Distances.
SELECT count(*) FROM a JOIN b ON abs(a.x - b.x) <= 3;
SELECT count(*) FROM a JOIN b ON abs((a.x + 4000000000000000) * 2000 - (b.x + 4000000000000000) * 2000) <= 3;
SELECT count(*) FROM a LEFT JOIN b ON abs(a.f - b.f) < b.k + 0.5;
SELECT count(*) FROM a JOIN b ON a.k = b.k AND a.at - b.at BETWEEN INTERVAL '0' SECOND AND INTERVAL '3' SECOND;
SELECT count(*) FROM a JOIN b ON abs(extract(epoch FROM a.at - b.at)) < 3;
SELECT count(*) FROM a JOIN b ON abs(date_diff('second', a.at, b.at)) < 3;
-- Two ranges, of which either may be the narrow one.
SELECT count(*) FROM a JOIN b ON abs(a.id - b.id) < 1000000 AND abs(a.f - b.f) < 0.5;
SELECT count(*) FROM a JOIN b ON abs(a.f - b.f) < 0.5 AND abs(a.id - b.id) < 1000000;
SELECT count(*) FROM a LEFT JOIN b ON a.id BETWEEN b.id - 1000000 AND b.id + 1000000 AND a.s BETWEEN b.s AND b.s || 'z';
SELECT count(*) FROM a JOIN b ON abs(a.id - b.id) < 1000000 AND abs(a.f - b.f) < 0.5 OR a.s = b.s;
SELECT count(*) FROM a JOIN b ON abs(a.id - b.id) < 1000000 AND a.f >= b.f AND (b.y IS NULL OR a.f < b.y);
-- Two ends for one range, and a narrow range that differs from row to row.
SELECT count(*) FROM a JOIN b ON b.id > a.id AND b.id < a.x + 1000000 AND b.id < a.id + 3;
SELECT count(*) FROM a JOIN b ON abs(a.id * a.k - b.id * b.k) < 1 AND abs(a.id * (1 - a.k) - b.id * (1 - b.k)) < 1;
-- Subqueries.
SELECT count(*) FROM a WHERE x NOT IN (SELECT y FROM b WHERE b.id < a.id);
SELECT count(*) FROM a WHERE (x, id) NOT IN (SELECT y, id FROM b WHERE b.k = a.k);
SELECT count(x IN (SELECT y FROM b WHERE b.k = a.k)) FROM a;
SELECT count(*) FROM a WHERE EXISTS (FROM b WHERE b.k = a.k AND b.id <> a.id);
SELECT count(*) FROM a WHERE NOT EXISTS (FROM b WHERE b.k = a.k AND b.same + b.id / 1999 <> a.same);
SELECT count(*) FROM a WHERE EXISTS (FROM b WHERE b.k = a.k AND b.s < a.s);
SELECT count(*) FROM a WHERE NOT EXISTS (FROM b WHERE b.id > a.id);
-- The nearest row.
SELECT sum(b.id) FROM a ASOF JOIN b ON a.k = b.k AND a.at >= b.at;
SELECT sum(q.id) FROM a, LATERAL (SELECT id FROM b WHERE b.s > a.s ORDER BY s, id LIMIT 1) q;
SELECT sum((SELECT id FROM b WHERE b.id < a.id AND a.id - b.id < 5 ORDER BY b.id DESC LIMIT 1)) FROM a;
SELECT sum((SELECT max(b.id) FROM b WHERE b.k = a.k AND b.id < a.id)) FROM a;
SELECT sum(CASE WHEN k = 0 THEN (SELECT id FROM b WHERE b.id < a.id - 1 ORDER BY id DESC LIMIT 1) END) FROM a;
SELECT sum(q.id) FROM a, LATERAL (SELECT id FROM b WHERE (at, id) < (a.at, a.id) ORDER BY at DESC, id DESC LIMIT 1) q;
-- The last few rows, and all earlier ones.
SELECT sum(q.id) FROM a, LATERAL (SELECT id FROM b WHERE b.k = a.k AND b.at < a.at ORDER BY at DESC LIMIT 3) q;
SELECT sum((SELECT id FROM b WHERE b.id > a.id ORDER BY id LIMIT 1 OFFSET 1)) FROM a;
SELECT sum((SELECT sum(b.x) FROM b WHERE b.at <= a.at)) FROM a;
SELECT a.id, count(b.id), min(b.s) FROM a LEFT JOIN b ON b.id > a.id GROUP BY a.id;
SELECT DISTINCT a.id FROM a JOIN b ON a.x < b.x OR a.y < b.id;
-- Prefixes and lists.
SELECT count(*) FROM a JOIN b ON a.s || '/x' LIKE b.s || '/%';
SELECT count(*) FROM a LEFT JOIN b ON upper(a.s) ILIKE b.s;
SELECT count(*) FROM a WHERE EXISTS (FROM b WHERE starts_with(b.s, a.s));
SELECT count(*) FROM a JOIN b ON substr(a.s, 1, length(b.s)) = b.s;
SELECT count(*) FROM a JOIN b ON a.id = ANY ([b.x, b.y]);
SELECT count(b.id) FROM a LEFT JOIN b ON list_contains([a.x, a.y], b.id);
-- A subquery within a subquery reads the outermost row.
SELECT count(*) FROM a WHERE EXISTS (FROM b WHERE b.id = a.id AND NOT EXISTS (FROM b c WHERE c.x = b.y AND c.k = a.k));
-- A join of which only the first pair for each row is kept.
SELECT DISTINCT ON (a.id) b.id FROM a JOIN b ON b.at <= a.at ORDER BY a.id, b.at DESC;
