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
  suggestion?: { label: string; votes: Record<string, number>; confidence: number; tie: boolean };
  votes: Vote[];
  similar: [label: string, text: string, document: string][];
  history: [time: string, text: string, undone: boolean][];
  attributes: Record<string, string>;
  relations: { type: string; target: string }[];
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
  blocks: { start: number; end: number; title: boolean }[];
  components: ComponentView[];
  tree: { keys: string[]; parent: number | null; link: string; repeated: boolean }[];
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
  attributes: { name: string; values: string[]; on: string[] }[];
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
