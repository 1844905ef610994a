-- Filter `lineitem`
SELECT count(*) AS lines FROM lineitem WHERE l_shipdate >= '1997-01-01' AND l_discount > 0.05 AND l_shipmode = 'RAIL'
