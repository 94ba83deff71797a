// The engine runs in a worker, so that the tab answers whatever a scene does.
import type { FromWorker, ToWorker } from "./protocol";

interface Exports {
  HEAPU8: Uint8Array<ArrayBuffer>;
  _carom_inbox(length: number): number;
  _carom_keep(): void;
  _carom_answer(): number;
  _carom_part_start(index: number): number;
  _carom_part_length(index: number): number;
}

/** From Emscripten's script, which comes before this one. */
declare function Carom(settings: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
}): Promise<Exports>;

let started: Promise<Exports> | undefined;

function start(module: WebAssembly.Module): Promise<Exports> {
  return new Promise((resolve, reject) => {
    Carom({ instantiateWasm: (imports, done) => void WebAssembly.instantiate(module, imports).then(done, reject) }).then(resolve, reject);
  });
}

/** Wasm's numbers are signed, and its memory may pass 2 GiB. */
const unsigned = (address: number) => address >>> 0;

function write(engine: Exports, bytes: Uint8Array): void {
  // The call may grow the memory, which replaces `HEAPU8`.
  const start = unsigned(engine._carom_inbox(bytes.length));
  engine.HEAPU8.set(bytes, start);
}

function reply(message: FromWorker): void {
  self.postMessage(message, { transfer: "parts" in message ? message.parts.map((part) => part.buffer) : [] });
}

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  try {
    const engine = await ("module" in data ? (started = start(data.module)) : started);
    if (engine && "content" in data) {
      write(engine, data.content);
      engine._carom_keep();
    } else if (engine && "request" in data) {
      write(engine, new TextEncoder().encode(data.request));
      const parts = Array.from({ length: engine._carom_answer() }, (_, index) => {
        const start = unsigned(engine._carom_part_start(index));
        return engine.HEAPU8.slice(start, start + engine._carom_part_length(index));
      });
      reply({ parts });
    }
  } catch (error) {
    reply({ crash: String(error) });
  }
};
