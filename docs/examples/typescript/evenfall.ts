// A client of `evenfall serve`, for browsers and for Node. docs/web.md is its manual.
// evenfall-api.d.ts is generated from `evenfall schema --openapi`.
import type { components, operations } from "./evenfall-api.js";

/** Every request and result by name, as in `Schemas["Holding"]`. */
export type Schemas = components["schemas"];
export type Method = Exclude<keyof operations, "notices" | "websocket" | "openapi">;
export type Params<M extends Method> = Body<NonNullable<operations[M]["requestBody"]>>;
export type Result<M extends Method> = Body<operations[M]["responses"][200]>;
export type NoticeKind = Schemas["Notice"]["kind"];
export type Notice<K extends NoticeKind = NoticeKind> = Extract<Schemas["Notice"], { kind: K }>;
export type ErrorKind = Schemas["Error"]["error"]["kind"] | "closed";

type Body<T> = T extends { content: { "application/json": infer Json } } ? Json : never;
type Arguments<M extends Method> =
  {} extends Params<M> ? [params?: Params<M>] : [params: Params<M>];

/** Act on `kind`. The message is for people. */
export class EvenfallError extends Error {
  override readonly name = "EvenfallError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** What carries the messages. `close` begins the end, and `ended` must follow. */
export interface Transport {
  send(message: string): void;
  close(): void;
}
export type OpenTransport = (
  received: (message: string) => void,
  ended: (reason: string) => void,
) => Transport;

interface Request {
  promise: Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: EvenfallError): void;
}

interface Subscription {
  kind: NoticeKind;
  listener(notice: Notice): void;
}

type Message =
  | { method: "notice"; params: Notice }
  | { id: number; result: unknown }
  | { id: number | null; error: { message: string; data: { kind: ErrorKind } } };

/** A running world. Get one from `connect`, or from `launch` in evenfall-node.ts. */
export class World {
  /** Gives the reason once the service has gone, whether or not `close` asked it to. */
  readonly closed: Promise<string>;
  readonly #transport: Transport;
  readonly #waiting = new Map<number, Request>();
  readonly #subscriptions = new Set<Subscription>();
  #lastId = 0;
  #whyClosed: string | undefined;

  constructor(open: OpenTransport) {
    const closed = deferred<string>();
    this.closed = closed.promise;
    this.#transport = open(
      (message) => this.#receive(message),
      (reason) => closed.resolve(this.#end(reason)),
    );
  }

  /** Make an operation. It gives the result, or rejects with an `EvenfallError`. */
  call<M extends Method>(method: M, ...[params]: Arguments<M>): Promise<Result<M>> {
    return this.#request(method, params) as Promise<Result<M>>;
  }

  /** Hear the notices of one kind, from the next write on. Call what this returns to stop. */
  on<K extends NoticeKind>(kind: K, listener: (notice: Notice<K>) => void): () => void {
    const subscription = { kind, listener } as Subscription;
    this.#subscriptions.add(subscription);
    this.#subscribe();
    return () => {
      if (this.#subscriptions.delete(subscription)) this.#subscribe();
    };
  }

  /** Wait for the replies that are due, and then hang up. A launched service closes its file. */
  async close(): Promise<void> {
    this.#whyClosed ??= "the world has been closed.";
    await Promise.allSettled([...this.#waiting.values()].map((it) => it.promise));
    this.#transport.close();
    await this.closed;
  }

  async #request(method: string, params: unknown): Promise<unknown> {
    if (this.#whyClosed) throw new EvenfallError("closed", this.#whyClosed);
    const id = ++this.#lastId;
    const text = toJson({ jsonrpc: "2.0", id, method, params });
    const request = deferred<unknown>();
    this.#waiting.set(id, request);
    this.#transport.send(text);
    try {
      return await request.promise;
    } catch (error) {
      const { kind, message } = error as EvenfallError;
      throw new EvenfallError(kind, message); // Made here, its stack shows the caller's line.
    }
  }

  #subscribe(): void {
    const kinds = new Set([...this.#subscriptions].map((it) => it.kind));
    this.#request("subscribe", { kinds: [...kinds] }).catch((error: EvenfallError) => {
      if (error.kind !== "closed") throw error;
    });
  }

  #receive(text: string): void {
    const message = fromJson(text);
    if (!message) {
      this.#end(`this is no message of Evenfall's: ${text.slice(0, 200)}`);
      this.#transport.close();
    } else if ("method" in message) {
      this.#announce(message.params);
    } else if ("result" in message) {
      this.#take(message.id)?.resolve(message.result);
    } else {
      const error = new EvenfallError(message.error.data.kind, message.error.message);
      // With no id, any request may be the one meant, and none may be left to wait for ever.
      if (message.id == null) this.#failAll(error);
      else this.#take(message.id)?.reject(error);
    }
  }

  #announce(notice: Notice): void {
    for (const it of this.#subscriptions) {
      if (it.kind !== notice.kind) continue;
      // In a task of its own, a listener that throws keeps no reply from arriving.
      queueMicrotask(() => this.#subscriptions.has(it) && it.listener(notice));
    }
  }

  #take(id: number): Request | undefined {
    const request = this.#waiting.get(id);
    this.#waiting.delete(id);
    return request;
  }

  #failAll(error: EvenfallError): void {
    for (const request of this.#waiting.values()) request.reject(error);
    this.#waiting.clear();
  }

  #end(reason: string): string {
    this.#whyClosed ??= reason;
    this.#failAll(new EvenfallError("closed", reason));
    return this.#whyClosed;
  }
}

/** Connect to `evenfall serve --port`, with the `url` and `token` of its first line. */
export async function connect(url: string, token: string): Promise<World> {
  const address = new URL("/v1/ws", url.replace(/^http/, "ws"));
  address.searchParams.set("token", token);
  const socket = new WebSocket(address);
  const isOpen = await new Promise((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onerror = () => resolve(false);
  });
  if (!isOpen) throw await whyRefused(address, token);
  return new World((received, ended) => {
    socket.onmessage = (event) => received(event.data);
    socket.onclose = (event) => ended(`the connection closed, with code ${event.code}.`);
    return { send: (message) => socket.send(message), close: () => socket.close() };
  });
}

/** A browser does not say why a WebSocket was refused, so this asks over HTTP. */
async function whyRefused(socket: URL, token: string): Promise<EvenfallError> {
  const service = socket.origin.replace(/^ws/, "http");
  const probe = `${service}/v1/ws?${new URLSearchParams({ token })}`;
  const response = await fetch(probe).catch(() => undefined);
  if (response?.status === 401) {
    return new EvenfallError("unauthorized", `the service at ${service} has another token.`);
  }
  // A page cannot read the refusal of its own origin, but it can see that there was one.
  if (!response && (await fetch(probe, { mode: "no-cors" }).catch(() => undefined))) {
    const repair = "Pass this page's origin to --allow-origin.";
    return new EvenfallError("forbidden", `the service at ${service} refuses this page. ${repair}`);
  }
  return new EvenfallError("closed", `no \`evenfall serve\` answers at ${service}.`);
}

function deferred<T>() {
  let resolve!: (value: T) => void;
  let reject!: (error: EvenfallError) => void;
  const promise = new Promise<T>((...settlers) => ([resolve, reject] = settlers));
  return { promise, resolve, reject };
}

function fromJson(text: string): Message | undefined {
  try {
    const message = JSON.parse(text);
    return message.method === "notice" || "result" in message || message.error.data.kind
      ? message
      : undefined;
  } catch {
    return undefined;
  }
}

function toJson(request: object): string {
  try {
    return JSON.stringify(request, refuseWhatJsonLoses);
  } catch (error) {
    throw new EvenfallError("invalid", error instanceof Error ? error.message : String(error));
  }
}

/** Left alone, JSON.stringify turns NaN into null, which means "the default", and a Set into {}. */
function refuseWhatJsonLoses(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  const isItem = Array.isArray(this);
  let fault: string | undefined;
  if (type === "Number") fault = Number.isFinite(value) ? undefined : String(value);
  else if (value === undefined) fault = isItem ? "undefined" : undefined;
  else if (value === null) fault = this[key] instanceof Date ? "an invalid Date" : undefined;
  else if (!["String", "Boolean", "Array", "Object"].includes(type)) fault = `of the type ${type}`;
  if (!fault) return value;
  throw new TypeError(`${isItem ? `item ${key}` : key} is ${fault}, which JSON cannot carry.`);
}
