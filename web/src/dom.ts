// Small helpers for elements. Text always goes in as text.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label: string, action: () => void, properties: Partial<HTMLButtonElement> = {}): HTMLButtonElement {
  return element("button", { type: "button", onclick: action, ...properties }, label);
}

export function addStyle(css: string): void {
  document.head.append(element("style", {}, css));
}

/** The text of one of the page's own `script` elements. */
export function embedded(name: string): string {
  return document.getElementById(`carom-${name}`)?.textContent ?? "";
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function chooseFiles(accept: string, use: (files: File[]) => void): void {
  const input = element("input", { type: "file", accept, multiple: true });
  input.onchange = () => use([...(input.files ?? [])]);
  input.click();
}

export function onDrop(use: (files: File[]) => void): void {
  // These come before the editor's own listeners, which would paste the file in as text.
  const take = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") use([...event.dataTransfer.files]);
  };
  addEventListener("dragover", take, true);
  addEventListener("drop", take, true);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
