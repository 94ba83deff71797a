// What passes between the page and the engine. `src/page/mod.rs` has the same types.

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Version {
  id: number;
  main: string;
  /** Each path, with the number of its content. */
  files: Record<string, number>;
}

export type Gesture =
  | { kind: "pointer"; x: number; y: number }
  | { kind: "button"; button: number; down: boolean }
  | { kind: "wheel"; notches: number }
  | { kind: "key"; code: string; types?: string; down: boolean }
  | { kind: "text"; text: string }
  | { kind: "pad"; index: number; buttons: number[]; sticks: readonly number[] }
  | { kind: "blur" };

export interface Fault {
  file: string;
  line: number | null;
  message: string;
  hint: string | null;
  /** All of it, as a terminal shows it. */
  text: string;
}

export interface Picture {
  width: number;
  height: number;
  pixels: Bytes;
}

/** An edit by hand. It is to be made only if the file still has the old text. */
export interface Rewrite {
  path: string;
  old: string;
  new: string;
}

export interface Turned {
  printed: string;
  fault: Fault | null;
  plays_input: boolean;
  clock: number;
  rewrites: Rewrite[];
  has_tools: boolean;
  /** `scene.saved`, if it has changed. */
  store: string | null;
  fullscreen?: boolean;
  picture?: Picture;
  title?: string;
  /** Left and right samples in turn, as 32-bit floats. */
  sound?: Bytes;
  downloads: [ending: string, bytes: Bytes][];
  /** The exit status. */
  ended: number | null;
}

export interface Report {
  recording: string;
  /** Each version that has run, after the clock at which it took over. */
  saves: [clock: number, id: number][];
  dump: string | null;
  stats: Record<string, number>;
}

export interface Word {
  name: string;
  kind: string;
  detail: string;
  help: string;
}

export interface Vocabulary {
  globals: Word[];
  /** By class or library. */
  members: Record<string, Word[]>;
  /** By the class whose table has them. */
  keys: Record<string, Word[]>;
  /** The class of the table that each function takes. */
  tables: Record<string, string>;
}

type Nothing = Record<string, never>;

/** Each request, with what it takes and what it gives. */
export interface Requests {
  open: [
    {
      version: Version;
      saves: [number, Version][];
      address: [string, string][];
      recording: [name: string, content: number] | null;
      has_editor: boolean;
      stored: string | null;
    },
    { has_damaged_store: boolean },
  ];
  save: [{ version: Version }, Nothing];
  turn: [{ now: number; size: [number, number]; density: number; gestures: Gesture[]; sound: number }, Turned];
  written: [{ why_not: string | null }, Nothing];
  take_over: [Nothing, Nothing];
  report: [Nothing, Report];
  gallery: [Nothing, { name: string; about: string; text: string; modules: [path: string, text: string][] }[]];
  thumbnail: [{ name: string }, Picture];
  check_picture: [{ name: string; content: number }, { scene: string }];
  vocabulary: [Nothing, Vocabulary];
}

export type ToWorker = { module: WebAssembly.Module } | { content: Bytes } | { request: string };
/** The last part is JSON, in which `{ "part": n }` stands for one of the others. */
export type FromWorker = { parts: Bytes[] } | { crash: string };
