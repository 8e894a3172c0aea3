// The shapes of what the server sends, and of what the page's modules pass to each other.

type Span = { start: number; end: number; label: string };
type Label = string | number | string[] | Span[];
type State = "labeled" | "skipped" | "rejected";
type Answer = {
  state: State | "disputed";
  label: Label | null;
  who?: string;
  time?: string;
  reason?: string;
};

interface Card {
  row: number;
  id: string;
  fields: [name: string, text: string][];
  pictures: string[];
  /** Sent back with an answer, so that the server knows what the labeler saw. */
  version: number;
  answer: Answer | null;
  opinions: Answer[];
  likely: string[];
  suggested: Label | null;

  // The page adds the rest.
  node?: HTMLElement;
  /** A label that is being put together and has not been confirmed. */
  draft?: Label;
  /** This tab no longer holds the row. */
  released?: boolean;
}

type ClassInfo = { name: string; description: string | null; count: number };

interface Counts {
  rows: number;
  labeled: number;
  pending: number;
  skipped: number;
  rejected: number;
  disputed: number;
  open: number;
  spent: number;
  budget: number | null;
  classes: ClassInfo[];
}

interface About {
  id: string;
  name: string;
  task: "classification" | "regression" | "multilabel" | "entities";
  form: "text" | "record" | "picture";
  prose: string[];
  text: string | null;
  title: string | null;
  guidelines: string;
  find: string | null;
  keywords: string[];
  has_meaning: boolean;
  host: string | null;
  counts: Counts;
}

type Interval = { estimate: number; low: number; high: number };
type Finding = { found: number; read: number; recall: number | null; low: number | null; curve: number[][] };

interface Status {
  labeled: number;
  accuracy: Interval | null;
  informative: boolean;
  progress: [labels: number, estimate: number, low: number, high: number][];
  by_class: Record<string, { precision: Interval | null; recall: Interval | null }>;
  agreement: {
    alpha: number | null;
    rows: number;
    people: Record<string, { share: number; rows: number }>;
  } | null;
  finding: Finding | null;
  stop: { rule: string; message: string } | null;
  settings: Record<string, unknown> & { target: number | null };
  remarks: [heading: string, sentence: string][];
}

type Visit = { project: string; tab: string; who: string };

/** An answer or an undo, from the moment it is given until the server has it. */
interface Change {
  route: "answer" | "undo";
  body: { request: string; row?: number; state?: State; label?: Label | null; seen?: number; of?: string };
  from: Visit;
  order: number;
  id?: string;
}

type Saved = { cards: Card[]; counts: Counts; outcome?: string };
type Child = Node | string | false | null | undefined;
type Command = (() => void) | false | null | undefined;

/** All that the page needs to know about one kind of label. */
interface Widget {
  panel: HTMLElement;
  /** Backspace and Delete change the draft, so rejecting a row takes Shift too. */
  erases?: boolean;
  /** Bring the panel up to date with the row under the cursor. */
  show(card: Card | null): void;
  commandFor(event: KeyboardEvent): Command;
  /** A label in words, one string for each of its parts. */
  describe(label: Label, card: Card): string[];
  /** Mark up a row's text, once. */
  decorate?(text: string): Child[];
  /** Draw a row's label into its text. */
  annotate?(card: Card, text: HTMLElement): void;
}

interface Events {
  /** The cards, something on one, or the cursor changed. */
  board: undefined;
  /** The labeler is done with the row under the cursor. */
  onward: undefined;
  counts: undefined;
  status: undefined;
  connection: undefined;
  saved: { change: Change; reply: Saved };
  refused: { change: Change; reason: string };
  /** A request to go to another view. */
  open: { view: string; card?: { row: number; id: string }; state?: State };
}
