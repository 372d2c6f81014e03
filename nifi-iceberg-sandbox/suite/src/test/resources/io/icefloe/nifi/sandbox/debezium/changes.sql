-- Debezium reads the log with other code than a snapshot, so each value is sent both ways.
CREATE TEMPORARY TABLE copies AS SELECT * FROM typed;
UPDATE copies SET id = id + 10;
INSERT INTO typed SELECT * FROM copies;
UPDATE typed SET note = 'updated', stamp = '2001-02-03 04:05:06.007' WHERE id = 4;
UPDATE typed SET id = 25 WHERE id = 5;
DELETE FROM typed WHERE id IN (0, 16);

-- From here on, events carry the whole old row.
ALTER TABLE typed REPLICA IDENTITY FULL;
UPDATE copies SET id = id + 20;
INSERT INTO typed SELECT * FROM copies;
UPDATE typed SET price = price + 1, raw = NULL WHERE id = 31;
UPDATE typed SET id = 42 WHERE id = 32;
DELETE FROM typed WHERE id IN (6, 33);

INSERT INTO endless SELECT id + 10, day, stamp, stamp3, instant FROM endless;

DELETE FROM misfit WHERE id = 7;

UPDATE large SET n = 1;

UPDATE rekeyed SET n = 1;
UPDATE rekeyed SET id = id + 10;
UPDATE rekeyed SET id = id + 10, n = 2;

INSERT INTO finished VALUES (1);
