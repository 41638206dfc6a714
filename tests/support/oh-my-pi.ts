// Options that run oh-my-pi instead of Pi, with all of its network access disabled.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PACKAGE } from "./paths.ts";
import { createTempDirectory, type PiOptions } from "./sandbox.ts";
import { installBun, installHost } from "./tools/hosts.ts";

const LOCAL_PROVIDERS = ["apple", "ollama", "llama.cpp", "lm-studio"];
const LIST_PROVIDERS_SCRIPT = `
import * as catalog from "@oh-my-pi/pi-catalog";
const describedProviders = catalog.PROVIDER_DESCRIPTORS.map((descriptor) => descriptor.providerId);
console.log(...catalog.getBundledProviders(), ...describedProviders, ...catalog.MODELS_DEV_CATALOG_PROVIDER_IDS);`;

const hostDirectory = await installHost("oh-my-pi");
const bun = await installBun();

function listProviders(): string[] {
  const env = { HOME: createTempDirectory() };
  const output = execFileSync(bun, ["-e", LIST_PROVIDERS_SCRIPT], { cwd: hostDirectory, env, encoding: "utf8" });
  return [...new Set([...output.trim().split(" "), ...LOCAL_PROVIDERS])];
}

const config = {
  // oh-my-pi ignores PI_OFFLINE and probes every known provider that is not disabled by name.
  disabledProviders: listProviders(),
  startup: { checkUpdate: false, setupWizard: false, showSplash: false, quiet: true },
  marketplace: { autoUpdate: "off" },
  dev: { autoqa: false },
  // Each prediction is a model request, which would consume a scripted reply.
  composer: { predictions: false },
};

/** Returns `options` adapted to start oh-my-pi with the package under test. */
export function createOhMyPiOptions(options: PiOptions): PiOptions {
  return {
    pi: [bun, join(hostDirectory, "node_modules", "@oh-my-pi", "pi-coding-agent", "dist", "cli.js")],
    packages: [],
    extensions: [PACKAGE],
    readyPattern: /╰─/,
    // If `reasoning` is absent, oh-my-pi detects it with extra requests.
    model: { reasoning: false },
    ...options,
    args: ["--no-title", "--no-lsp", ...(options.args ?? [])],
    files: { "agent/config.yml": config, ...options.files },
  };
}
