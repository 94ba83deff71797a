// One worker with the engine in it, as the page sees it.
import { XzReadableStream } from "xz-decompress";
import { embedded } from "./dom";
import { type Content, type Project, bytesOf, fromBase64 } from "./project";
import type { Bytes, FromWorker, Requests, ToWorker, Version } from "./protocol";

export function compileEngine(): Promise<WebAssembly.Module> {
  const wasm = new XzReadableStream(new Blob([fromBase64(embedded("engine"))]).stream());
  return WebAssembly.compileStreaming(new Response(wasm, { headers: { "content-type": "application/wasm" } }));
}

interface Question {
  resolve(parts: Bytes[]): void;
  reject(error: Error): void;
}

export class Engine {
  private readonly worker: Worker;
  /** The worker answers in order. */
  private readonly questions: Question[] = [];
  private readonly numbers = new Map<Content, number>();
  private failure?: Error;
  /** Each project that has been sent, by its version's id. */
  readonly versions: Project[] = [];

  constructor(module: WebAssembly.Module) {
    const script = URL.createObjectURL(new Blob([embedded("worker")], { type: "text/javascript" }));
    this.worker = new Worker(script);
    this.worker.onerror = (event) => this.end(`The engine could not start. ${event.message ?? ""}`);
    this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      URL.revokeObjectURL(script);
      if ("parts" in data) this.questions.shift()?.resolve(data.parts);
      else this.end(`The engine has stopped, most likely because the scene took all of its memory.\n${data.crash}`);
    };
    this.send({ module });
  }

  private send(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  /** Ends the worker, whatever it is doing. Every question fails with this message. */
  end(why = "The engine was closed."): void {
    this.worker.terminate();
    const failure = (this.failure ??= new Error(why));
    for (const question of this.questions.splice(0)) question.reject(failure);
  }

  /** The number by which a request names this content. */
  numberOf(content: Content): number {
    const number = this.numbers.get(content) ?? this.numbers.size;
    if (number === this.numbers.size) {
      this.numbers.set(content, number);
      this.send({ content: bytesOf(content) });
    }
    return number;
  }

  version(project: Project): Version {
    const files = Object.fromEntries([...project.files].map(([path, content]) => [path, this.numberOf(content)]));
    return { id: this.versions.push(project) - 1, main: project.main, files };
  }

  async ask<Op extends keyof Requests>(op: Op, request: Requests[Op][0]): Promise<Requests[Op][1]> {
    if (this.failure) throw this.failure;
    // JSON would escape half of a surrogate pair, which the engine's reader refuses.
    const whole = (_: string, value: unknown) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);
    this.send({ request: JSON.stringify({ op, ...request }, whole) });
    const parts = await new Promise<Bytes[]>((resolve, reject) => this.questions.push({ resolve, reject }));
    const attach = (_: string, value: { part?: unknown } | null) => (typeof value?.part === "number" ? parts[value.part] : value);
    const answer = JSON.parse(new TextDecoder().decode(parts.at(-1)), attach);
    if (typeof answer.refusal === "string") throw new Error(answer.refusal);
    return answer;
  }
}
