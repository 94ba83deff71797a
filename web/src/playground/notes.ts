// What the playground says: a passing note with its buttons, and the log of what the scene prints.
import { button, element } from "../dom";

const NOTE_TIME = 6000;
const MOST_LOGGED = 20_000;

export class Notes {
  readonly element = element("div", { className: "note", role: "status", hidden: true });
  private timer?: number;

  /** A note with something to do or to read at length stays until it is closed. */
  say(text: string, ...extras: ([string, () => void] | HTMLElement)[]): void {
    const close = () => this.close();
    const control = (extra: (typeof extras)[number]) => (Array.isArray(extra) ? button(extra[0], () => (close(), extra[1]())) : extra);
    this.element.replaceChildren(element("span", {}, text), ...extras.map(control), button("×", close, { ariaLabel: "Close" }));
    Object.assign(this.element, { hidden: false, className: "note" });
    clearTimeout(this.timer);
    if (extras.length === 0) this.timer = window.setTimeout(close, NOTE_TIME);
  }

  /** The buttons of a note act on the project that was open when it was shown. */
  withdrawOffers(): void {
    if (this.element.querySelectorAll("button").length > 1) this.close();
  }

  private close(): void {
    this.element.hidden = true;
  }

  refuse(text: string): void {
    this.say(text);
    this.element.classList.add("refusal");
    clearTimeout(this.timer);
  }
}

export class Log {
  readonly element = element("pre", { className: "log", tabIndex: 0, ariaLabel: "What the scene prints", hidden: true });
  private text = "";

  add(printed: string): void {
    this.text = (this.text + printed).slice(-MOST_LOGGED);
    Object.assign(this.element, { hidden: false, textContent: this.text });
    this.element.scrollTop = this.element.scrollHeight;
  }

  clear(): void {
    this.text = "";
    this.element.hidden = true;
  }
}
