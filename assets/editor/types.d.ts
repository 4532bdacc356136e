// What Python sends the editor (atc_core/ui/editor/views.py), and what the editor sends back.

type Offsets = [start: number, end: number];
type DecisionEntry = [id: string, place: number];

interface Vote {
  label: string | null;
  probability?: number;
  reason?: string;
  // On Adjudicate, the annotators take the place of the rounds.
  voter?: string;
  links?: string;
}

interface Suggestion {
  label: string;
  votes: Record<string, number>;
  confidence: number;
  tie: boolean;
}

// How one question about a component's links stands. An answer is a value, or a type and a target's key.
interface LinkState {
  answers: string[];
  decided: boolean;
  source: string;
  blind: boolean;
  doubtful: boolean;
  suggestion?: Suggestion | null;
  voters: number;
  candidates: [answer: string, probability: number][];
}

// A relation that is being made. Where links are suggested, letters stand for the `offered` targets.
interface Linking {
  source: string;
  type?: string;
  from?: string;
  further?: boolean;
  offered?: { key: string; letter: string; share?: number }[];
}

interface ComponentView {
  key: string;
  id: string;
  fragments: Offsets[];
  label: string | null;
  source: "imported" | "suggested" | "accepted" | "corrected";
  decided: boolean;
  proposed: boolean;
  flagged: boolean;
  hidden: boolean;
  blind: boolean;
  doubtful: boolean;
  offered?: string | null;
  suggestion?: Suggestion;
  votes: Vote[];
  similar: [label: string, text: string, document: string][];
  history: [time: string, text: string, undone: boolean][];
  attributes: Record<string, string>;
  relations: { type: string; target: string }[];
  // By kind: an attribute's name, or "" for relations.
  links: Record<string, LinkState>;
  notes: string[];
  disputes: { title: string; about: string; options: { text: string; voters: string; edit: Edit }[] }[];
}

interface Notice {
  level: string;
  text: string;
  lines?: string[];
  actions?: { title: string; key?: string; edit?: Edit }[];
}

interface DocumentView {
  id: number;
  name: string;
  text: string;
  blocks: BlockView[];
  components: ComponentView[];
  tree: { keys: string[]; parent: number | null; link: string; asked: [key: string, kind: string] | null; repeated: boolean }[];
  // Whether corrections steer the suggestions, whether links show in the text, and which kinds are suggested.
  steered: boolean;
  linked: boolean;
  link_kinds: string[];
  finished: boolean;
  busy: boolean;
  blind: boolean;
  revision: number;
  standing: DecisionEntry[];
  undone: DecisionEntry[];
  rounds: number[][];
  remark: string;
  notices: Notice[];
  // Added by the browser: the outbox's items that this view already shows.
  applied?: string[];
}

interface Scheme {
  labels: { name: string; display: string; colour: string; key?: string; definition?: string }[];
  attributes: { name: string; values: string[]; on: string[]; towards: string }[];
  // A pattern for the types and values that speak against their target.
  opposing: string;
  relations: { name: string; sources: string[]; targets: string[] }[];
}

interface EditorData {
  session: string;
  version: string;
  scheme: Scheme;
  queue: { total: number; nearby: { id: number; number: number; name: string; finished: boolean; flagged: boolean; skipped: boolean }[] };
  tabs: string[];
  tab: string;
  model: { jury?: boolean; committee?: boolean; about?: string };
  preferences?: { blind?: boolean; by_doubt?: boolean };
  document: DocumentView;
  following: DocumentView | null;
  focus: string | null;
  poll: number;
  acknowledged: string[];
  answers: string;
  refusal: string;
  trouble: string;
}

// Python checks the fields of each kind (atc_core/documents/editing/edits).
type Edit = { kind: string } & Record<string, any>;

interface OutboxItem {
  client: string;
  sequence: number;
  time: string;
  edit?: Edit;
  document_id?: number;
  guess?: Offsets[][];
  command?: { name: string } & Record<string, any>;
}

interface BlockView {
  start: number;
  end: number;
  kind: string;
  body: boolean;
}
