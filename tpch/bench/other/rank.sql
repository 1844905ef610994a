-- `rank` over all of `lineitem`
SELECT sum(place) AS places
FROM (SELECT rank() OVER (ORDER BY l_extendedprice) AS place FROM lineitem) AS ranked
