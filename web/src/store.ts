// Where a page keeps `scene.saved`. The browser writes an item whole or not at all.

export class Store {
  private readonly key: string;
  private hasWarned = false;

  constructor(main: string, private readonly warn: (text: string) => void) {
    this.key = `carom-saved:${location.pathname}:${main}`;
  }

  /** A browser may refuse a page any storage. */
  read(): string | null {
    try {
      return localStorage.getItem(this.key);
    } catch {
      return null;
    }
  }

  write(text: string): void {
    this.attempt(() => localStorage.setItem(this.key, text));
  }

  /** If that fails, nothing is stored in this run, so that it is not overwritten. */
  setAside(): boolean {
    const aside = `${this.key}:damaged-${Date.now()}`;
    return this.attempt(() => {
      localStorage.setItem(aside, this.read() ?? "");
      localStorage.removeItem(this.key);
      this.warn(`warning: the saved data is damaged, and has been set aside as ${aside}\n`);
    });
  }

  private attempt(act: () => void): boolean {
    try {
      act();
      return true;
    } catch (error) {
      if (!this.hasWarned) this.warn(`warning: scene.saved is not stored: ${String(error)}\n`);
      this.hasWarned = true;
      return false;
    }
  }
}
