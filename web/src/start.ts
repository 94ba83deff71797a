// What the player and the playground both do first.
import { embedded, messageOf } from "./dom";
import { compileEngine } from "./engine";
import { type Project, fromJson } from "./project";

export function addressOptions(): [string, string][] {
  return [...new URLSearchParams(location.hash.slice(1))];
}

/** Calls `build` with the engine and the page's own scene, if it has one. The sign stays up until that is done. */
export async function start(build: (module: WebAssembly.Module, packed?: Project) => Promise<void> | void): Promise<void> {
  const sign = document.getElementById("loading");
  try {
    const packed = JSON.parse(embedded("scene"));
    await build(await compileEngine(), packed ? fromJson(packed) : undefined);
    sign?.remove();
  } catch (error) {
    sign?.replaceChildren(`This page can't start. It needs a browser from 2023 or later, and the whole file. (${messageOf(error)})`);
  }
}
