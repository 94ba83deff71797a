// Work that is kept in the browser. Each piece has a key of its own, so that opening another never replaces it.
import { createStore, del, entries, update } from "idb-keyval";
import type { Content, Project } from "../project";

const FORMAT = 1;

interface Stored {
  format: number;
  /** The address of the page in which it was made. */
  page: string;
  /** A checksum of the scene that the page had then. */
  origin: string;
  /** In milliseconds since 1970. It also tells whether another tab has written since. */
  changed: number;
  main: string;
  files: Record<string, Content>;
}

export interface Work {
  key: string;
  changed: number;
  project: Project;
  /** Whether it was made in this very page. */
  isOwn: boolean;
}

export class Keeper {
  private readonly store = createStore("carom-playground", "work");
  /** That of the work in hand. There is none until its first change. */
  private kept?: { key: string; changed: number };
  private newest?: { isPassedOver: boolean };
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly origin: string) {}

  /** Newest first. */
  async all(): Promise<Work[]> {
    await this.writing;
    const known = (await entries<string, Stored>(this.store)).filter(([, stored]) => stored.format === FORMAT);
    const works = known.map(([key, { changed, main, files, page, origin }]) => ({
      key,
      changed,
      project: { main, files: new Map(Object.entries(files)) },
      isOwn: page === location.pathname && origin === this.origin,
    }));
    return works.sort((a, b) => b.changed - a.changed);
  }

  /** Later changes go to this work or, with none, to a new one. */
  turnTo(work?: Work): void {
    this.newest = undefined;
    this.writing = this.writing.then(() => (this.kept = work));
  }

  /** A version that is still waiting when the next comes is passed over, since each write stores the pictures too. */
  keep(project: Project): Promise<void> {
    const version = { isPassedOver: false };
    if (this.newest) this.newest.isPassedOver = true;
    this.newest = version;
    const written = this.writing.then(() => (version.isPassedOver ? undefined : this.write(project)));
    this.writing = written.catch(() => undefined);
    return written;
  }

  private async write(project: Project): Promise<void> {
    const { key, changed: known } = this.kept ?? { key: `${Date.now()}-${Math.random()}`, changed: 0 };
    const changed = Math.max(Date.now(), known + 1);
    const files = Object.fromEntries(project.files);
    let isTaken = false;
    const replace = (old?: Stored): Stored => {
      isTaken = old !== undefined && old.changed !== known;
      return old && isTaken ? old : { format: FORMAT, page: location.pathname, origin: this.origin, changed, main: project.main, files };
    };
    await update(key, replace, this.store);
    // Another tab has changed this work, so from here on the two are kept apart.
    this.kept = isTaken ? undefined : { key, changed };
    if (isTaken) await this.write(project);
  }

  remove(work: Work): Promise<void> {
    return del(work.key, this.store);
  }
}
