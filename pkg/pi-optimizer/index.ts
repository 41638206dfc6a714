// The entry point for Pi, whose start screen lists a local package by the name of this file's directory.
// Pi transpiles this file and resolves its imports to Pi's own packages, so it only passes them to the bundle.
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import { activate, PiAdapter } from "../extension.js";

export default function activateInPi(pi: agent.ExtensionAPI): void {
  activate(new PiAdapter(pi, agent, tui));
}
