-- Fills the tables of format 2 from those of format 1, which were renamed to `old_...`.

INSERT INTO additions (first_row, n_rows, name) SELECT 0, count(*), '' FROM rows;

-- Classes that were merged shared a name.
INSERT INTO classes (class, name) SELECT min(class), name FROM old_classes GROUP BY name;
INSERT INTO former_names
SELECT former.name, classes.class
FROM old_former_names AS former
JOIN old_classes USING (class)
JOIN classes ON classes.name = old_classes.name;

-- Each answer replaced the one before it, whoever had given that.
INSERT INTO history (event, step, row, state, label, who, source, settles, time, strategy, undone)
SELECT event, step, row, state, nullif(json_quote(name), 'null'), who, source,
    EXISTS (
        SELECT 1 FROM old_history AS earlier
        WHERE earlier.row = it.row AND earlier.event < it.event AND NOT earlier.undone AND earlier.who != it.who
    ),
    time, strategy, undone
FROM old_history AS it LEFT JOIN old_classes USING (class);

-- Batches were not recorded, so each row makes one of its own.
INSERT INTO questions (place, row, batch, after_event, strategy, reason, audit)
SELECT place, row, place, coalesce((SELECT min(event) FROM history WHERE history.row = asked.row), 0),
    strategy, reason, strategy = 'audit'
FROM asked;

UPDATE questions SET promoted_with = promotion.value
FROM (SELECT it.* FROM settings, json_each(settings.value) AS it WHERE name = 'promoted') AS promotion
WHERE row = CAST(promotion.key AS INTEGER) AND row IN (SELECT row FROM asked WHERE NOT audit);
DELETE FROM settings WHERE name = 'promoted';

-- Those that were answered are taken out once the answers are known.
INSERT INTO holds (place, row, holder, expires) SELECT place, row, holder, expires FROM asked;

DROP TABLE asked;
DROP TABLE old_history;
DROP TABLE old_former_names;
DROP TABLE old_classes;
