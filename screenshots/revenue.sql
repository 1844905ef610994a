-- The best markets of each year, with their late orders and complaints.
WITH recent AS (
  SELECT * FROM orders WHERE o_orderdate >= DATE '1995-01-01'
), cleaned AS (
  SELECT o_orderkey, o_custkey, o_totalprice AS total,
         extract(year FROM o_orderdate) AS year,
         regexp_replace(o_comment, '[^a-z]+', ' ', 'g') AS words
  FROM recent
), late AS (
  SELECT l_orderkey, l_receiptdate - l_commitdate AS days
  FROM lineitem
  WHERE l_receiptdate > l_commitdate + 60
), buyers AS (
  SELECT c_custkey, n_name AS market
  FROM customer JOIN nation ON n_nationkey = c_nationkey
), yearly AS (
  SELECT market, year, sum(total) AS revenue, max(days) AS worst,
         count(*) FILTER (WHERE words LIKE '%special%') AS complaints
  FROM cleaned
  JOIN buyers ON c_custkey = o_custkey
  LEFT JOIN late ON l_orderkey = o_orderkey
  GROUP BY market, year
), ranked AS (
  SELECT *, rank() OVER (PARTITION BY year ORDER BY revenue DESC) AS place
  FROM yearly
)
SELECT * FROM ranked WHERE place <= 3 ORDER BY year, place
