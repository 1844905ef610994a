-- `supplier` joined to `customer` by an `OR` of equalities
SELECT count(*) AS pairs
FROM supplier JOIN customer ON s_phone = c_phone OR s_acctbal = c_acctbal
WHERE s_nationkey < 5
