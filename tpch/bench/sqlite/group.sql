-- Group `lineitem`
SELECT l_shipmode, l_returnflag, count(*) AS lines, sum(l_extendedprice) AS price
FROM lineitem
GROUP BY l_shipmode, l_returnflag
ORDER BY l_shipmode, l_returnflag
