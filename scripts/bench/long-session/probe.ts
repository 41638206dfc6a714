// A Pi extension that loads the package at PROBE_ENTRY, times its event handlers, and replaces the built-in tools with
// ones that return synthetic output immediately. It writes one sample for each turn to samples.json.
import { writeFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export interface TurnSample {
  handlerMs: number;
  memoryBytes: number;
}

interface ToolInput {
  path: string;
  command: string;
  lineCount: number;
}

type Handler = (...args: unknown[]) => unknown;

function generateLines(count: number, formatLine: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => formatLine(index)).join("\n");
}

const OUTPUT_GENERATORS: Record<string, (input: ToolInput) => string> = {
  read: ({ path, lineCount }) => generateLines(lineCount, (index) => `const v${index} = compute(${index}, '${path}');`),
  bash: ({ command, lineCount }) =>
    generateLines(lineCount, (index) => `\x1b[32mok\x1b[0m case ${index} of ${command}`),
  edit: () => "Edited.",
};

function registerSyntheticTools(pi: ExtensionAPI): void {
  for (const [name, generateOutput] of Object.entries(OUTPUT_GENERATORS)) {
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: "object", properties: {} },
      execute: async (_, input) => ({
        content: [{ type: "text", text: generateOutput(input as ToolInput) }],
        details: {},
      }),
    });
  }
}

/** Intercepts instantiation, and returns a function that reads the memory size of the package's latest instance. */
function observeModuleMemory(): () => number {
  let memory: WebAssembly.Memory | undefined;
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(target, args) {
      const instance: WebAssembly.Instance = Reflect.construct(target, args);
      if (instance.exports.t2sConvert) memory = instance.exports.memory as WebAssembly.Memory;
      return instance;
    },
  });
  return () => memory?.buffer.byteLength ?? Number.NaN;
}

export default async function registerProbe(pi: ExtensionAPI): Promise<void> {
  const getMemoryBytes = observeModuleMemory();
  const samples: TurnSample[] = [];
  let handlerMs = 0;

  function registerTimedHandler(eventName: string, handler: Handler): unknown {
    const timedHandler: Handler = async (...args) => {
      const start = performance.now();
      try {
        return await handler(...args);
      } finally {
        handlerMs += performance.now() - start;
      }
    };
    return (pi.on as Handler)(eventName, timedHandler);
  }

  const { default: registerPackage } = await import(process.env.PROBE_ENTRY ?? "");
  await registerPackage({ ...pi, on: registerTimedHandler });
  registerSyntheticTools(pi);
  pi.on("turn_start", () => {
    samples.push({ handlerMs, memoryBytes: getMemoryBytes() });
    handlerMs = 0;
  });
  // The first sample covers start-up, not a turn.
  pi.on("session_shutdown", () => writeFileSync("samples.json", JSON.stringify(samples.slice(1))));
}
