-- `orders` joined to 10,000 price ranges by `BETWEEN`
WITH bands AS (SELECT i AS band, 60 * i AS low, 60 * i + 59.99 AS high FROM range(10000) AS r(i))
SELECT count(*) AS orders, sum(band) AS bands
FROM orders JOIN bands ON o_totalprice BETWEEN low AND high
