// A scene's files, and the JSON in which a page, a link and kept work hold them.
import type { Bytes } from "./protocol";

/** A Lua file in the playground is text. */
export type Content = string | Bytes;

/** It is never changed: an edit makes a new one. Paths are those of a pack, such as `pack/golf/main.lua`. */
export interface Project {
  readonly main: string;
  readonly files: ReadonlyMap<string, Content>;
}

export interface ProjectJson {
  main: string;
  files: Record<string, string | { base64: string }>;
}

export function fromBase64(text: string): Bytes {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

export function toBase64(bytes: Uint8Array): string {
  // A call takes only so many arguments.
  const CHUNK = 3 * 8192;
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK) text += btoa(String.fromCharCode(...bytes.subarray(at, at + CHUNK)));
  return text;
}

export function bytesOf(content: Content): Bytes {
  return typeof content === "string" ? new TextEncoder().encode(content) : content;
}

export function contentFromJson(json: ProjectJson["files"][string]): Content {
  return typeof json === "string" ? json : fromBase64(json.base64);
}

export function contentToJson(content: Content): ProjectJson["files"][string] {
  return typeof content === "string" ? content : { base64: toBase64(content) };
}

export function fromJson({ main, files }: ProjectJson): Project {
  return { main, files: new Map(Object.entries(files).map(([path, json]) => [path, contentFromJson(json)])) };
}

export function toJson({ main, files }: Project): ProjectJson {
  return { main, files: Object.fromEntries([...files].map(([path, content]) => [path, contentToJson(content)])) };
}

/** The scene's folder, with its last slash. */
export function folderOf({ main }: Project): string {
  return main.slice(0, main.lastIndexOf("/") + 1);
}

export function nameOf(project: Project): string {
  return folderOf(project).split("/").at(-2) ?? "scene";
}

/** With no content, it removes the file. */
export function withFile(project: Project, path: string, content?: Content): Project {
  const files = new Map(project.files);
  if (content === undefined) files.delete(path);
  else files.set(path, content);
  return { main: project.main, files };
}
