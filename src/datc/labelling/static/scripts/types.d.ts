// What the desk sends, and what the screens share. Only the type checker reads this.

type Tick = [position: number, label: string];
type Span = [from: number, to: number];
type Line = { role: string; end: number; low: number[]; high?: number[]; gaps?: Span[] };
type Picture = { width: number; levels: string };
type Sound = { rate: number; samples: string };

/** With `pictures`, the person sees either those or the lines. */
interface Lane {
  name: string;
  ticks: Tick[];
  lines: Line[];
  pictures?: Picture[];
  frequencies?: Tick[];
}

interface Figure {
  title: string;
  subtitle: string;
  facts: [name: string, value: string][];
  first_step: number;
  n_steps: number;
  ticks: Tick[];
  lanes: Lane[];
  window: Span | null;
  event: number | null;
}

interface Figures {
  rows: number[];
  a: Figure;
  b?: Figure;
  both?: Figure;
  first_channel: number;
  n_channels: number;
  steps: Span | null;
  is_audible: boolean;
}

/** How a group is shown and referred to. */
interface Label {
  ref: string;
  key: string | null;
  colour: string;
  name: string;
  title: string;
}

type Accuracy = { estimate: number; low: number; high: number; interval: string; guess: string };

interface Group extends Label {
  cluster: number;
  size: number;
  size_is_estimate: boolean;
  n_confirmed: number;
  accuracy: Accuracy | null;
  is_weak: boolean;
  is_new: boolean;
  lanes: Lane[];
}

type Sketched = { title: string; short: string; lanes: Lane[]; event: number | null };

interface Candidate extends Label {
  lanes: Lane[];
  members: Sketched[];
}

interface Member extends Sketched {
  row: number;
  group: Label | null;
  /** Only a check is unsure, or wrong without another group. */
  said: "placed" | "junk" | "unsure" | "wrong" | null;
  confidence: number;
  belongs: boolean;
  is_left: boolean;
  is_usable: boolean;
}

/** Part of a list. Series that no longer belong in it keep their places. */
interface Screenful {
  members: Member[];
  group: string | null;
  start: number;
  size: number;
  n_places: number;
  n_members: number;
  n_left: number;
  is_sorted: boolean;
  is_exact: boolean;
}

/** The checks for which one group is proposed, with what to compare them to. */
interface CheckPart {
  group: Label;
  lanes: Lane[];
  typical: Sketched[];
  members: (Sketched & { row: number })[];
}

type Checks = { asking: "group" | "pair"; parts: CheckPart[] };

/** A draft is a group that was opened on the screen of checks, and is not yet saved. */
type Mark = {
  verdict: "wrong" | "unsure" | "junk";
  group?: Label & { lanes: Lane[]; is_draft?: boolean };
};

/** An action in the history. */
interface Entry {
  number: number;
  kind: string;
  n_series: number;
  ids: string[];
  titles: string[];
  subject: string;
  words: string;
  same: boolean | null;
  group: Label | null;
  changed: boolean;
  is_check: boolean;
  against: number[] | null;
  annotator: string | null;
}

type Verdict = { words: string; group: Label | null; same: boolean | null };

interface Dispute {
  rows: number[];
  series: Sketched[];
  answers: (Verdict & { annotator: string })[];
  settled: Verdict | null;
}

/** Of several people. `people` and `pairs` are the rows of two tables. */
interface Annotators {
  n_open: number;
  n_disputes: number;
  disputes: Dispute[];
  people: string[][];
  pairs: string[][];
}

interface Summary {
  version: string;
  groups: Group[];
  is_exact: boolean;
  moved: { count: number; is_exact: boolean } | null;
  accuracy: Accuracy | null;
  accuracy_course: { n_queries: number; estimate: number; low: number; high: number }[];
  n_checks: number;
  how_checked: string;
  should_check: boolean;
  advice: { headline: string; text: string; next: ScreenName | null; is_enough: boolean };
  notice: string | null;
  n_doubted: number;
  n_junk: number;
  history: Entry[];
  annotators: Annotators | null;
}

interface Track extends Figure {
  length: number;
  least_steps: number;
  stretches: { group: Label; ranges: Span[] }[];
  given: Span[];
}

type Card = { headline: string; lines: string[]; final?: boolean; groups?: Group[] };

/** A question, open or answered, with what helps to judge it. */
interface Asking {
  asking?: "group" | "pair";
  question?: Figures | null;
  candidates?: Candidate[];
  peers?: { group: string; members: Sketched[] } | null;
}

/** A `card`, or else the open question. */
interface View extends Asking {
  revision: number;
  card?: Card;
  turn?: string;
  version?: string;
  title?: string;
  n_series?: number;
  annotator?: string | null;
  n_recordings?: number;
  columns?: string[];
  sketched?: { first: number; choices: [first: number, label: string][] };
  n_queries?: number;
  n_questions?: number;
  /** If there are any, the question is one of them. */
  n_due_checks?: number;
  budget?: number | null;
  can_switch?: boolean;
  ending?: string | null;
  last?: string | null;
  /** What was said on a screen of checks, if that was the last action. */
  tally?: string | null;
}

/** What each reading request gives. */
interface Reads {
  summarise: { summary: Summary };
  look: { figures: Figures };
  listen: { sounds: Sound[] };
  review: { review: Asking };
  checks: { checks: Checks };
  label: unknown;
  list: { listing: number };
  members: { screen: Screenful };
  choices: {
    choices: { range?: string[]; values?: [text: string, count: number][]; n_more?: number };
  };
  track: { track: Track };
  describe: { words: string };
}

type Write =
  | ("settle" | "reopen")
  | ("answer" | "change" | "remove" | "assign" | "stretch" | "exclude" | "include" | "merge")
  | ("check" | "exclude_stretch" | "name" | "undo" | "switch" | "channels" | "finish" | "refresh");

type Reply = { problem?: string; view?: View; undone?: string; were_checks?: boolean };

interface Session {
  view: View;
  /** It may lag behind the view. */
  summary: Summary | null;
  /** The action whose reply is awaited. */
  recording: Write | null;
  problem: string;
  /** Words for the action that was just taken back. */
  undone: string | null;
  /** Of all series, while that goes on. */
  labelling: Promise<boolean> | null;
  isCurrent(): boolean;
  choices(): (Group | Candidate)[];
  show(view: View): void;
  write(action: Write, details?: object): Promise<Reply>;
  record(action: Write, details?: object): Promise<Reply | null>;
  read<Action extends keyof Reads>(
    action: Action,
    details?: object,
  ): Promise<Partial<Reads[Action]> & { problem?: string }>;
  labelAll(): Promise<boolean>;
}

type Keys = Record<string, (event?: KeyboardEvent) => unknown>;
type ScreenName =
  | "question"
  | "checks"
  | "members"
  | "groups"
  | "enough"
  | "history"
  | "timeline"
  | "disagreements";

/** By column: the text of a category, or limits, of which null is none. */
type Where = Record<string, string | (number | null)[]>;

/** What a screen is opened on. */
type Place = {
  where?: Where;
  group?: string;
  kind?: string;
  find?: string;
  entry?: number;
  review?: number;
  recording?: number;
  step?: number;
};

interface AppScreen {
  element: HTMLElement;
  update(): unknown;
  open?(place: Place): unknown;
  keys?(): Keys;
  place?(): Place;
}

interface Dialog {
  title: string;
  kind?: string;
  content: unknown;
  keys?(): Keys;
  update?(): void;
  onClose?(): void;
}

interface Dialogs {
  element: HTMLElement;
  /** Returns the function that closes it. */
  open(dialog: Dialog): () => void;
  top(): { keys(): Keys } | undefined;
  update(): void;
  closeAll(): void;
}

interface App {
  session: Session;
  dialogs: Dialogs;
  /** With `isInstead`, Back will not return to the present screen. */
  go(screen: ScreenName, place?: Place, isInstead?: boolean): unknown;
  render(): void;
  focus(): void;
  undo(): unknown;
  signal?: AbortSignal;
}

/** The element that a name such as "input.field" makes. */
type ElementOf<Name extends string> = Name extends `${infer Tag}.${string}`
  ? ElementOf<Tag>
  : Name extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[Name]
    : HTMLElement;
