-- A metaal project, in format 2. Rows are numbered from 0, in the order in which they came.
-- What format 1 had in the same shape says IF NOT EXISTS, so that its migration can run this file.

-- THE SETUP

CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- JSON: layout, settings, token
CREATE TABLE IF NOT EXISTS policies (name TEXT PRIMARY KEY, policy TEXT NOT NULL);  -- copies of policy files
CREATE TABLE classes (class INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, description TEXT);
CREATE TABLE former_names (name TEXT PRIMARY KEY, class INTEGER NOT NULL REFERENCES classes);
CREATE TABLE written_files (sha256 TEXT PRIMARY KEY) WITHOUT ROWID;  -- which metaal may write over

-- The fitted encoder, and a cache of what follows from the answers, such as the fitted model. An entry of
-- the cache has a key, which is a digest of all that it follows from.
CREATE TABLE stored (name TEXT PRIMARY KEY, key TEXT, content BLOB NOT NULL);

-- THE DATA, which only grows

-- The first rows, and each lot that was added. `novelty` tells how unlike the earlier rows they are.
CREATE TABLE additions (
    first_row INTEGER PRIMARY KEY,
    n_rows INTEGER NOT NULL,
    name TEXT NOT NULL,
    novelty REAL,
    after_batch INTEGER NOT NULL DEFAULT 0  -- the latest batch of questions at that time
);
-- `cells` is a JSON list, with null in the place of a picture.
CREATE TABLE IF NOT EXISTS rows (row INTEGER PRIMARY KEY, line INTEGER NOT NULL, cells TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pictures (row INTEGER, name TEXT, picture BLOB NOT NULL, PRIMARY KEY (row, name));
CREATE TABLE IF NOT EXISTS features (first_row INTEGER PRIMARY KEY, numbers BLOB NOT NULL);  -- little-endian float32
-- `gist` is what is left of an id after a spreadsheet has reformatted it.
CREATE TABLE IF NOT EXISTS ids (row INTEGER PRIMARY KEY, id TEXT NOT NULL, gist TEXT NOT NULL, "group" TEXT);
CREATE INDEX IF NOT EXISTS ids_by_gist ON ids (gist, id);
-- Empty unless the project has costs, signals (a JSON list) or suggestions (a JSON label).
CREATE TABLE details (row INTEGER PRIMARY KEY, cost REAL, signals TEXT, suggestion TEXT);
CREATE VIRTUAL TABLE words USING fts5(text, content = '', tokenize = 'unicode61 remove_diacritics 2');

-- THE QUESTIONS

-- Why each row was handed out, the latest time that it was. The entry stays when the row is released.
CREATE TABLE questions (
    place INTEGER PRIMARY KEY,
    row INTEGER NOT NULL UNIQUE REFERENCES rows,
    batch INTEGER NOT NULL,
    after_event INTEGER NOT NULL,  -- the end of the history at that time
    strategy TEXT NOT NULL,
    reason TEXT NOT NULL,
    audit INTEGER NOT NULL,  -- 1 if it was drawn at random
    promoted_with INTEGER,  -- an audit row is trained on while this row is held or answered
    hints TEXT  -- the likeliest classes, in JSON; null for a row that is shown without hints
);
CREATE INDEX questions_by_promotion ON questions (promoted_with) WHERE promoted_with IS NOT NULL;

-- Who has each row that is out. A held row that has an answer is out for a second opinion.
CREATE TABLE holds (
    place INTEGER PRIMARY KEY,
    row INTEGER NOT NULL UNIQUE REFERENCES rows,
    holder TEXT NOT NULL,
    expires REAL  -- Unix time; null for a row that is held until it is released
);
CREATE VIEW live_holds AS
SELECT * FROM holds WHERE expires IS NULL OR expires > (julianday('now') - julianday('1970-01-01')) * 86400;
CREATE VIEW pending AS SELECT * FROM live_holds WHERE row NOT IN (SELECT row FROM answers);

-- THE ANSWERS

-- Every answer ever given. The answers of one step are undone together.
CREATE TABLE history (
    event INTEGER PRIMARY KEY,
    step INTEGER NOT NULL,
    row INTEGER NOT NULL REFERENCES rows,
    state TEXT NOT NULL CHECK (state IN ('labeled', 'skipped', 'rejected', 'open')),
    label TEXT CHECK ((label IS NOT NULL) = (state = 'labeled')),  -- JSON
    who TEXT NOT NULL,
    source TEXT NOT NULL,
    settles INTEGER NOT NULL DEFAULT 0,  -- 1 if it is meant to replace other people's answers
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    strategy TEXT,  -- null for a row that was not asked for
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX history_by_row ON history (row);
CREATE INDEX history_by_step ON history (step);

-- What stands for each row that is not open. It follows from the history, and changes with it.
CREATE TABLE answers (
    row INTEGER PRIMARY KEY REFERENCES rows,
    state TEXT NOT NULL CHECK (state IN ('labeled', 'skipped', 'rejected', 'disputed')),
    label TEXT,
    event INTEGER NOT NULL UNIQUE REFERENCES history,  -- the latest that bears on it
    people INTEGER NOT NULL,  -- how many have answered
    from_data INTEGER NOT NULL  -- 1 if the row came with a label
);

-- The requests from the page that were carried out, so that none is carried out twice.
CREATE TABLE requests (request TEXT PRIMARY KEY, step INTEGER, outcome TEXT NOT NULL) WITHOUT ROWID;

-- The accuracy as it was estimated before each batch.
CREATE TABLE IF NOT EXISTS progress (labels INTEGER PRIMARY KEY, estimate REAL, low REAL, high REAL);
