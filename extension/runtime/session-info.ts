// Collects the constant properties of a session for Rust.
import { homedir } from "node:os";
import type { ExtensionContext, SourceInfo } from "@earendil-works/pi-coding-agent";
import type { core } from "../generated/protocol.ts";
import type { HostAdapter } from "../hosts/adapter.ts";

export const SETTINGS_FLAG = "optimizer";

/** Returns the package specifier or path from which the user installed a command or tool. */
export function getOrigin(source: SourceInfo | undefined): string {
  return (source?.origin === "package" ? source.source : source?.path) ?? "another extension";
}

export function readSessionInfo(host: HostAdapter, ctx: ExtensionContext, ownCommands: Set<string>): core.SessionInfo {
  const otherCommands = host.pi.getCommands().filter(({ name }) => !ownCommands.has(name));
  const flag = host.pi.getFlag(SETTINGS_FLAG);
  return {
    host: host.name,
    mode: ctx.mode,
    isWindows: process.platform === "win32",
    agentDirectory: host.agent.getAgentDir(),
    homeDirectory: homedir(),
    cwd: ctx.cwd,
    sessionId: ctx.sessionManager.getSessionId(),
    sessionFile: ctx.sessionManager.getSessionFile() ?? null,
    sessionDirectory: ctx.sessionManager.getSessionDir(),
    isProjectTrusted: ctx.isProjectTrusted(),
    canAppendUsage: typeof host.pi.appendUsage === "function",
    env: { ...process.env } as Record<string, string>,
    otherCommands: Object.fromEntries(otherCommands.map(({ name, sourceInfo }) => [name, getOrigin(sourceInfo)])),
    settingsFlag: typeof flag === "string" ? flag : null,
    processStartMs: Math.floor(performance.timeOrigin),
  };
}
