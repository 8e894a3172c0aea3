-- A metaal project. Rows are numbered from 0, in the order of the data file.

-- Each value is JSON: `layout`, `settings` and, once rows were asked for, `promoted`, which pairs each audit
-- row that went into training with the row that was chosen after it.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE policies (name TEXT PRIMARY KEY, policy TEXT NOT NULL);  -- copies of policy files

-- The data, which never changes. `cells` is a JSON list, with null in the place of a picture.
CREATE TABLE rows (row INTEGER PRIMARY KEY, line INTEGER NOT NULL, cells TEXT NOT NULL);
CREATE TABLE pictures (row INTEGER, name TEXT, picture BLOB NOT NULL, PRIMARY KEY (row, name));
CREATE TABLE features (first_row INTEGER PRIMARY KEY, numbers BLOB NOT NULL);  -- little-endian float32
-- `gist` is what is left of an id after a spreadsheet has reformatted it.
CREATE TABLE ids (row INTEGER PRIMARY KEY, id TEXT NOT NULL, gist TEXT NOT NULL, "group" TEXT);
CREATE INDEX ids_by_gist ON ids (gist, id);

-- Classes that were merged share a name.
CREATE TABLE classes (class INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE former_names (name TEXT PRIMARY KEY, class INTEGER NOT NULL REFERENCES classes);

-- The rows that were handed out.
CREATE TABLE asked (
    place INTEGER PRIMARY KEY,
    row INTEGER NOT NULL UNIQUE REFERENCES rows,
    strategy TEXT NOT NULL,
    reason TEXT NOT NULL,
    audit INTEGER NOT NULL,  -- 1 while its label is kept from the model
    holder TEXT NOT NULL,
    expires REAL  -- Unix time; null for a row that is held until it is released
);

-- Every answer ever given. The answers of one step are undone together.
CREATE TABLE history (
    event INTEGER PRIMARY KEY,
    step INTEGER NOT NULL,
    row INTEGER NOT NULL REFERENCES rows,
    state TEXT NOT NULL CHECK (state IN ('labeled', 'skipped', 'rejected', 'open')),
    class INTEGER REFERENCES classes CHECK ((class IS NOT NULL) = (state = 'labeled')),
    who TEXT NOT NULL,
    source TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    strategy TEXT,  -- null for a row that was not asked for
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX history_by_row ON history (row);
CREATE INDEX history_by_step ON history (step);

-- The accuracy as it was estimated before each batch.
CREATE TABLE progress (labels INTEGER PRIMARY KEY, estimate REAL, low REAL, high REAL);

CREATE VIEW events AS SELECT history.*, name AS label FROM history LEFT JOIN classes USING (class);

-- The answers that stand.
CREATE VIEW answers AS SELECT * FROM events
WHERE NOT undone AND state != 'open' AND NOT EXISTS (
    SELECT 1 FROM history AS later WHERE later.row = events.row AND later.event > events.event AND NOT later.undone
);

CREATE VIEW pending AS SELECT * FROM asked WHERE NOT EXISTS (SELECT 1 FROM answers WHERE answers.row = asked.row);
