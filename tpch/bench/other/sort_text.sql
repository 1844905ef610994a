-- A full sort of `orders` by its comment
-- The offset leaves the last ten rows at SF1.
SELECT o_orderkey, o_comment FROM orders ORDER BY o_comment, o_orderkey OFFSET 1499990
