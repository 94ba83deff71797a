// A project as files to take away.
import { zipSync } from "fflate";
import template from "../../page.html";
import { download, embedded } from "../dom";
import { type Project, bytesOf, folderOf, nameOf, toJson } from "../project";

/** As `carom pack` makes it. */
export function downloadPage(project: Project, title: string): void {
  const parts: Record<string, string> = {
    title: title.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
    scene: JSON.stringify(toJson(project)).replaceAll("<", "\\u003c"),
    playground: "",
  };
  const html = template.split("@@").map((part, index) => (index % 2 === 0 ? part : (parts[part] ?? embedded(part))));
  download(`${nameOf(project)}.html`, html.join(""));
}

/** A zip of the scene's folder, which `carom` runs once it is unpacked. */
export function downloadFolder(project: Project): void {
  const files = [...project.files].map(([path, content]) => [placeOf(path, project).replace(/^pack\//, ""), bytesOf(content)]);
  download(`${nameOf(project)}.zip`, zipSync(Object.fromEntries(files)).slice());
}

/** A pack holds a file from outside the scene's folders under its name in hexadecimal. That goes where the name leads from the scene, as far as the zip reaches. */
function placeOf(path: string, project: Project): string {
  const hexadecimal = /^by-name\/((?:[0-9a-f]{2})+)$/.exec(path)?.[1];
  if (!hexadecimal) return path;
  const name = new TextDecoder().decode(Uint8Array.from(hexadecimal.match(/../g) ?? [], (pair) => parseInt(pair, 16)));
  const parts = name.split(/[/\\]/).filter((part) => !["", "."].includes(part));
  return (parts[0] === ".." ? "pack/" : folderOf(project)) + parts.filter((part) => part !== "..").join("/");
}
