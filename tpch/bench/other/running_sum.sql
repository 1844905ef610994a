-- A running sum over all orders
SELECT count(*) FILTER (WHERE so_far > 1000000000) AS later, max(so_far) AS total
FROM (SELECT sum(o_totalprice) OVER (ORDER BY o_orderdate, o_orderkey) AS so_far FROM orders) AS running
