// The script in CodeMirror, with a tab for each file.
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, drawSelection, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { button, element } from "../dom";
import { type Project, folderOf } from "../project";
import type { Fault, Vocabulary } from "../protocol";
import { assistance } from "./language";

const COLORS = HighlightStyle.define([
  { tag: tags.keyword, color: "#c9a2ff" },
  { tag: tags.number, color: "#ffc15e" },
  { tag: tags.string, color: "#7fdcb4" },
  { tag: tags.comment, color: "#8793a6", fontStyle: "italic" },
  { tag: tags.standard(tags.variableName), color: "#6cc3ff" },
]);

export interface EditorListener {
  edited(path: string, text: string): void;
  removed(path: string): void;
  addModule(): void;
}

export class Editor {
  private readonly tabs = element("div", { className: "tabs", role: "group", ariaLabel: "Files" });
  private readonly view = new EditorView();
  private readonly preview = element("div", { className: "preview", hidden: true });
  readonly element = element("div", { className: "editor" }, this.tabs, this.view.dom, this.preview);
  private readonly extensions: Extension;
  /** Those of the files that have been on show, so that each has its own undo. */
  private readonly states = new Map<string, EditorState>();
  private project: Project = { main: "", files: new Map() };
  private shown = "";
  private fault: Fault | null = null;
  private isFollowing = false;

  constructor(vocabulary: Vocabulary, private readonly listener: EditorListener) {
    this.extensions = [
      [lineNumbers(), lintGutter(), history(), drawSelection(), highlightActiveLine(), EditorView.lineWrapping],
      [StreamLanguage.define(lua), syntaxHighlighting(COLORS), bracketMatching(), closeBrackets(), indentOnInput()],
      assistance(vocabulary),
      keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.theme({}, { dark: true }),
      EditorView.contentAttributes.of({ "aria-label": "The script. Escape and then Tab leaves it." }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !this.isFollowing) listener.edited(this.shown, state.doc.toString());
      }),
    ];
  }

  /** Starts on another project. */
  open(project: Project): void {
    this.project = project;
    this.shown = "";
    this.states.clear();
    this.show(project.main);
  }

  /** Takes in a change to the project, wherever it was made. */
  follow(project: Project): void {
    const before = this.project;
    this.project = project;
    const content = project.files.get(this.shown);
    if (typeof content === "string") this.match(content);
    else if (content !== before.files.get(this.shown)) this.show(content ? this.shown : project.main);
    if (project.files.size !== before.files.size) this.drawTabs();
  }

  /** Changes only the stretch that differs, so that the cursor and the undo history stay. */
  private match(text: string): void {
    const old = this.view.state.doc.toString();
    if (old === text) return;
    let [from, tail] = [0, 0];
    while (from < old.length && old[from] === text[from]) from++;
    while (tail < Math.min(old.length, text.length) - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    this.isFollowing = true;
    const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
    this.view.dispatch({ changes, effects: EditorView.scrollIntoView(from) });
    this.isFollowing = false;
  }

  show(path: string): void {
    if (!this.view.dom.hidden && this.shown) this.states.set(this.shown, this.view.state);
    const content = this.project.files.get(path) ?? "";
    this.shown = path;
    this.view.dom.hidden = typeof content !== "string";
    this.preview.hidden = typeof content === "string";
    if (typeof content === "string") {
      this.view.setState(this.states.get(path) ?? EditorState.create({ doc: content, extensions: this.extensions }));
      this.match(content);
    } else {
      const src = URL.createObjectURL(new Blob([content], { type: path.endsWith(".svg") ? "image/svg+xml" : "" }));
      const image = element("img", { src, alt: "", onload: () => URL.revokeObjectURL(src) });
      image.onerror = () => image.remove();
      this.preview.replaceChildren(image, `${this.label(path)}, ${Math.ceil(content.length / 1000)} kB`);
    }
    this.mark(this.fault);
  }

  focus(): void {
    this.view.focus();
  }

  private label(path: string): string {
    const folder = folderOf(this.project);
    return path.startsWith(folder) ? path.slice(folder.length) : path.replace(/^pack\//, "../");
  }

  private drawTabs(): void {
    const { main, files } = this.project;
    const rank = (path: string) => (path === main ? 0 : typeof files.get(path) === "string" ? 1 : 2);
    const paths = [...files.keys()].filter((path) => path.startsWith("pack/")).sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
    const hadFocus = this.tabs.contains(document.activeElement);
    const tabs = paths.flatMap((path) => {
      const [label, isShown] = [this.label(path), path === this.shown];
      const tab = button(label, () => this.show(path), { ariaCurrent: String(isShown), className: label === this.fault?.file ? "faulty" : "" });
      const remove = button("×", () => this.listener.removed(path), { ariaLabel: `Remove ${label}`, title: `Remove ${label}` });
      return isShown && path !== main ? [tab, remove] : [tab];
    });
    this.tabs.replaceChildren(...tabs, button("+", () => this.listener.addModule(), { ariaLabel: "Add a module", title: "Add a module" }));
    if (hadFocus) this.tabs.querySelector<HTMLElement>("[aria-current=true]")?.focus();
  }

  mark(fault: Fault | null): void {
    this.fault = fault;
    const { state } = this.view;
    const diagnostics: Diagnostic[] = [];
    if (fault?.line && fault.file === this.label(this.shown)) {
      const { from, to, text } = state.doc.line(Math.min(fault.line, state.doc.lines));
      const message = fault.hint ? `${fault.message}\nHint: ${fault.hint}` : fault.message;
      diagnostics.push({ from: to - Math.min(to - from, text.trimStart().length), to, severity: "error", message });
    }
    this.view.dispatch(setDiagnostics(state, diagnostics));
    this.drawTabs();
  }

  goToFault(): void {
    const path = [...this.project.files.keys()].find((path) => this.label(path) === this.fault?.file);
    if (!path || !this.fault?.line) return;
    this.show(path);
    const { doc } = this.view.state;
    this.view.dispatch({ selection: { anchor: doc.line(Math.min(this.fault.line, doc.lines)).to }, scrollIntoView: true });
    this.focus();
  }
}
