-- `lineitem` grouped by four keys
SELECT count(*) AS groups, max(quantity) AS most
FROM (
  SELECT sum(l_quantity) AS quantity FROM lineitem GROUP BY l_suppkey, l_shipdate, l_returnflag, l_shipmode
) AS g
