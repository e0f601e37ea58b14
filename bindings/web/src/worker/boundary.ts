// Passes values to and from the module, and runs its tasks. `wasm/boundary.rs` and `wasm/tasks.rs` are the other side.

interface Exports {
  memory: WebAssembly.Memory;
  inbox(length: number): number;
  start(command: number): void;
  wake(command: number): void;
  cancel(command: number): void;
}

type Message = Record<string, unknown>;

/** A command that has been given to the module. */
export interface Task {
  operate(name: string, fields: never): unknown;
  end(isOk: boolean, result: unknown): void;
}

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

export class Boundary {
  readonly #exports: Exports;
  /** The objects that the module can read. An operation's result is undefined until the operation ends. */
  readonly #messages = new Map<number, Message | undefined>();
  #count = 0;
  /** The task that the module is working on, and its command's number. */
  #running!: [Task, number];

  constructor(module: WebAssembly.Module) {
    const stack: unknown[] = [];
    const pop = (count: number): unknown[] => stack.splice(stack.length - count);
    const items = (message: number, name: number, length: number): unknown[] => {
      const value = this.#messages.get(message)?.[this.#text(name, length)] ?? [];
      return Array.isArray(value) ? value : [value];
    };
    const worker = {
      push_text: (start: number, length: number) => stack.push(this.#text(start, length)),
      push_bytes: (start: number, length: number) => stack.push(this.#view(start, length)),
      push_number: (number: number) => stack.push(number),
      push_flag: (flag: number) => stack.push(flag !== 0),
      push_nothing: () => stack.push(undefined),
      push_list: (length: number) => stack.push(pop(length)),
      push_object: (length: number) => {
        const [pairs, object]: [unknown[], Message] = [pop(2 * length), {}];
        for (let at = 0; at < pairs.length; at += 2) object[pairs[at] as string] = pairs[at + 1];
        stack.push(object);
      },
      call: () => this.#call(...(pop(2) as [string, never])),
      finish: (isOk: number) => this.#running[0].end(isOk !== 0, stack.pop()),
      is_pending: (message: number) => this.#messages.get(message) === undefined,
      count: (message: number, name: number, length: number) => items(message, name, length).length,
      number: (message: number, name: number, length: number, item: number) => Number(items(message, name, length)[item]),
      bytes: (message: number, name: number, length: number, item: number) => {
        const value = items(message, name, length)[item] ?? "";
        // The module has no tables to compose names with.
        const bytes = value instanceof Uint8Array ? value : encoder.encode(String(value).normalize());
        this.#view(this.#exports.inbox(bytes.length), bytes.length).set(bytes);
      },
      release: (message: number) => this.#messages.delete(message),
    };
    const unicode = { lowercase: (codePoint: number) => String.fromCodePoint(codePoint).toLowerCase().codePointAt(0) };
    this.#exports = new WebAssembly.Instance(module, { worker, unicode }).exports as unknown as Exports;
  }

  /** Runs a command until it ends or has to wait. Returns a function that cancels it. */
  start(command: object, task: Task): () => void {
    const number = ++this.#count;
    this.#messages.set(number, command as Message);
    this.#enter("start", [task, number]);
    return () => this.#enter("cancel", [task, number]);
  }

  #enter(entry: "start" | "wake" | "cancel", running: [Task, number]): void {
    this.#running = running;
    this.#exports[entry](running[1]);
  }

  #call(name: string, fields: never): number {
    const [number, running] = [++this.#count, this.#running];
    const settle = (result: unknown): void => {
      // The module may have stopped waiting for it.
      if (this.#messages.has(number)) this.#messages.set(number, (result ?? {}) as Message);
    };
    const fail = (error: unknown): void => settle({ error: error instanceof Error ? error.message : String(error) });
    this.#messages.set(number, undefined);
    try {
      const result = running[0].operate(name, fields);
      if (result instanceof Promise) void result.then(settle, fail).then(() => this.#enter("wake", running));
      else settle(result);
    } catch (error) {
      fail(error);
    }
    return number;
  }

  #view(start: number, length: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length >>> 0);
  }

  #text(start: number, length: number): string {
    return decoder.decode(this.#view(start, length));
  }
}
