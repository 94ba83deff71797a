// Completion and help for Carom's API, from the engine's own tables.
import { type CompletionContext, type CompletionResult, autocompletion } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { element } from "../dom";
import type { Vocabulary, Word } from "../protocol";

/** How many letters before a word are read to tell what it is. */
const CONTEXT = 4000;
const KEYWORDS = "and break else elseif end false for function local math nil not repeat require return string table then true until while";

function own<T>(record: Record<string, T>, key?: string): T | undefined {
  return key !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

function unique(words: Word[]): Word[] {
  return [...new Map(words.toReversed().map((word) => [word.name, word])).values()];
}

function isProse(state: EditorState, at: number): boolean {
  return /string|comment/.test(syntaxTree(state).resolveInner(at, -1).name);
}

/** The function whose table of keys is open at the end of `before`. */
function takerOfTable(state: EditorState, before: string, start: number): string | undefined {
  let table: number | undefined;
  for (let at = before.length - 1, depth = 0; at >= 0; at--) {
    const letter = before.charAt(at);
    if (!"{}()".includes(letter) || isProse(state, start + at + 1)) continue;
    depth += "})".includes(letter) ? 1 : -1;
    if (depth >= 0) continue;
    if ((letter === "{") === (table !== undefined)) return undefined;
    const name = /[\w.]+(?=\s*$)/.exec(before.slice(Math.max(0, at - 60), at))?.[0];
    if (name || table !== undefined) return name;
    [table, depth] = [at, 0];
  }
  return undefined;
}

/** The API's words that may start at that place, and whether a name of the script's own may too. */
function wordsAt(vocabulary: Vocabulary, state: EditorState, at: number): [Word[], boolean] {
  const start = Math.max(0, at - CONTEXT);
  const before = state.sliceDoc(start, at);
  const [, owner, mark] = /(\w*)(?<!\.)([.:])$/.exec(before.slice(-60)) ?? [];
  if (owner !== undefined) {
    if (/^(\d+|math|string|table|state|os|io|utf8|coroutine)$/.test(owner)) return [[], true];
    const made = new RegExp(`\\b${owner}\\s*=\\s*(\\w+)\\s*[{(]`).exec(state.doc.toString())?.[1];
    const isVector = made === "vec" || /^(pos|vel|normal|point)$/.test(owner);
    const known = own(vocabulary.members, owner) ?? own(vocabulary.members, isVector ? "Vector" : made);
    const ofAnyObject = () => unique(Object.entries(vocabulary.members).flatMap(([name, words]) => (/^[A-Z]/.test(name) ? words : [])));
    const isLibrary = /^[a-z]/.test(owner) && owner !== "hit" && Object.hasOwn(vocabulary.members, owner);
    return [(known ?? ofAnyObject()).filter((word) => isLibrary || (word.kind === "function") === (mark === ":")), !known];
  }
  const isKey = /[{,;]\s*(--.*\n\s*)*$/.test(before.slice(-300));
  const keys = isKey ? own(vocabulary.keys, own(vocabulary.tables, takerOfTable(state, before, start))) : undefined;
  return keys ? [keys, false] : [vocabulary.globals, true];
}

/** Text between backquotes is code. */
function helpFor({ name, kind, detail, help }: Word): HTMLElement {
  const parts = help.split("`").map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
  const heading = element("code", { className: "heading" }, kind === "function" || !detail ? name + detail : `${name}: ${detail}`);
  return element("div", { className: "help" }, heading, ...parts);
}

export function assistance(vocabulary: Vocabulary): Extension {
  const complete = (context: CompletionContext): CompletionResult | null => {
    const typed = context.matchBefore(/\w*/);
    if (!typed || /^\d/.test(typed.text) || isProse(context.state, context.pos)) return null;
    if (typed.text === "" && !context.explicit && !context.matchBefore(/[a-z_)]\w*[.:]/i)) return null;
    const [words, isOpen] = wordsAt(vocabulary, context.state, typed.from);
    const others = new Set(isOpen && typed.text ? `${context.state.doc} ${KEYWORDS}`.match(/\b[a-z_]\w+/gi) : []);
    for (const name of [typed.text, ...words.map((word) => word.name)]) others.delete(name);
    const options = words.map((word) => ({ label: word.name, type: word.kind, info: () => helpFor(word), boost: 1 }));
    // Enter after a whole keyword such as `end` starts a line, and completes nothing.
    if (KEYWORDS.split(" ").concat("do", "if", "in", "or").includes(typed.text)) return null;
    return { from: typed.from, options: [...options, ...[...others].map((label) => ({ label, type: "text" }))] };
  };
  const hover = hoverTooltip(({ state }, at) => {
    const range = state.wordAt(at);
    if (!range || isProse(state, range.to)) return null;
    const word = wordsAt(vocabulary, state, range.from)[0].find(({ name }) => name === state.sliceDoc(range.from, range.to));
    return word?.help ? { pos: range.from, end: range.to, above: true, create: () => ({ dom: helpFor(word) }) } : null;
  });
  return [autocompletion({ override: [complete], icons: false }), hover];
}
